"""The Decision tab: the question, then its evidence, then the keys that answer it, then the rest of the run."""

from collections.abc import Callable
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from runner.model.run import Reason, Role, Run, State
from runner.model.words import QUESTIONS
from tui.choices import Choice, waiting_asks
from tui.keys import KeyNames
from tui.look import (
    BAD,
    GOOD,
    INFO,
    MUTED,
    REASONS,
    STATES,
    WARN,
    clip,
    clock,
    count,
    exact,
    level,
    line,
    on_click,
    price_tag,
    rule,
    spread,
    text,
)
from tui.pages.conflict import Quotes, rulings
from tui.pages.gates import gate_grid, gate_output, gates_in_a_line
from tui.pages.layout import Block, Fitted, Page, Pinned, boxed, first, flow, grid, marked, page, section, stack
from tui.pages.plan import cautions, plan_table
from tui.pages.review import has_critical_finding, votes_in_brief
from tui.pages.risk import deletion_banner, risk_axes, warning_list

ROOMY = 70  # columns from which a card takes more air
# The parts that answer each question stand above the keys. The other parts follow below them.
EVIDENCE = {
    Reason.SPEC_CONFLICT: ["Gates"],
    Reason.BUDGET: ["Gates"],
    Reason.ENVIRONMENT: ["Output"],
    Reason.GATES_FAILED: ["Gates", "Output", "Diagnosis"],
    Reason.PAID_RETRY: ["Review"],
    Reason.REVIEW_FAILED: ["Review"],
    Reason.HIGH_RISK: ["Warnings", "Risk"],
    Reason.UNVERIFIED: ["Gates", "Review"],
}


class Offer(NamedTuple):
    button: Text
    price: str
    effect: str


def card(run: Run, choices: list[Choice], key: KeyNames, now: float) -> Page:
    parts = {title: make(run) for title, make in PARTS.items()}
    reasons = list(run.reasons)
    if reasons:
        head, evidence = _question(run, reasons, choices, key, now), list(EVIDENCE.get(reasons[0], []))
        if Reason.HIGH_RISK in reasons and "Review" not in evidence and has_critical_finding(run):
            evidence.insert(0, "Review")
    else:
        head, evidence = _status(run), ["Warnings", "Gates"]
    above = page(
        stack(Fitted(lambda width: _title(run, width)), head),
        deletion_banner(run.warnings),
        *(parts.pop(title) for title in evidence),
        stack(*(_also(run, reason) for reason in reasons[1:])),
    )
    below = page(cautions(run.plan), *(section(title, part) for title, part in parts.items()))
    if not (offers := _offers(run, choices, key)):
        return page(above, below)
    more = line((f"↓ more: {key('decision')}, then {key('down')}", MUTED))
    return Pinned(
        Group(above, Text()),
        Fitted(lambda width: _offer_table(offers, width)),
        Group(Text(), below),
        Fitted(lambda width: Group(rule(more, width), flow([offer.button for offer in offers], width))),
    )


def _title(run: Run, width: int) -> RenderableType:
    unsandboxed = "" if run.plan.sandboxed else "unsandboxed  "
    title = spread(line(run.brief.title), line((unsandboxed, f"bold {BAD}"), (run.id, MUTED)), width)
    return Group(title, Text()) if width >= ROOMY else title


def _question(run: Run, reasons: list[Reason], choices: list[Choice], key: KeyNames, now: float) -> Block:
    reason = reasons[0]
    mark, style, _ = REASONS[reason]
    question = marked(mark, style, text((QUESTIONS[reason], f"bold {style}")))
    refusal = marked("✗", BAD, text(run.refusal, style=BAD))
    if reason is Reason.COMMAND and (asks := waiting_asks(run)):
        ask = asks[0]
        waiting = f" {count(len(asks) - 1, 'more command')} after this." if asks[1:] else ""
        return stack(
            question,
            boxed(text((exact(ask.command), "bold")), style, line(f"{ask.agent} wants to run")),
            text(ask.why),
            text((f"Unanswered, it is denied in {clock(ask.expires - now)}.{waiting}", MUTED)),
        )
    if reason is Reason.SPEC_CONFLICT and run.conflict:
        return stack(question, text(clip(run.conflict.question, 6)), Quotes(run.conflict, key))
    price = choices[0].price if choices else ""
    return stack(question, price and price_tag(price), _explanation(run, reason), refusal)


def _explanation(run: Run, reason: Reason) -> Block:
    """What the evidence below the question does not say."""
    votes = run.tally(run.attempt) if run.attempt else None
    if reason is Reason.HIGH_RISK:  # the warnings and the axes say why, but not whether the change works
        review = text(("  ✓", GOOD), " review") if votes and votes.passed else ""
        return marked(" ", MUTED, text(gates_in_a_line(run), review))
    if reason in (Reason.PAID_RETRY, Reason.REVIEW_FAILED) and votes and votes.failed:
        return None
    return text(clip(run.reasons[reason], 12))


def _also(run: Run, reason: Reason) -> Block:
    mark, style, word = REASONS[reason]
    return marked(mark, style, text((f"Also {word}: ", style), clip(run.reasons[reason], 3, 300)))


def _status(run: Run) -> Block:
    mark, style, word = STATES[run.state]
    title = text((word.capitalize(), f"bold {style}"))
    lines: list[Block] = []
    if run.state is State.QUEUED:
        lines.append(text(f"It starts when a slot is free ({count(run.plan.concurrent_runs, 'run')} at a time)."))
    elif run.state is State.RUNNING:
        title.append_text(text((f" · {run.activity}" * bool(run.activity), style)))
        lines += [line(span.title) for span in run.spans if span.ended is None]
    elif run.state.accepted:
        title.append_text(text((" · risk ", MUTED), level(run.risk.level)))
        applied = (" and applied to your checkout.", GOOD) if run.applied else (". Your checkout is unchanged.", "")
        lines.append(text("On branch ", (run.branch or "", f"bold {INFO}"), applied))
        overrides = run.approval.reasons if run.approval else {}
        lines += [text(("Accepted despite: ", WARN), why) for r, why in overrides.items() if r is not Reason.HIGH_RISK]
    return marked(mark, style, stack(title, *lines))


def _offers(run: Run, choices: list[Choice], key: KeyNames) -> list[Offer]:
    rows = [(each.key, each.label, f"decide({each.key!r})", each.price, each.effect) for each in choices]
    if Reason.HIGH_RISK in run.reasons and len(run.files) > 1 and choices[0].key == "approve":
        rows.insert(1, ("diff", "some files", "tab('diff')", "", "Leave some out in the diff, then approve."))
    if run.state is State.RUNNING and not run.reasons:
        rows.insert(0, ("logs", "watch", "tab('logs')", "", "Follow the output as it comes."))
    return [
        Offer(line((f" {key(name)} ", f"bold reverse {INFO}"), " ", label, style=on_click(f"screen.{action}")), *rest)
        for name, label, action, *rest in rows
    ]


def _offer_table(offers: list[Offer], width: int) -> Block:
    room = width - max(offer.button.cell_len for offer in offers) - 4
    return grid(
        ([button], line((price, WARN), "  " * bool(price), (effect if len(price + effect) <= room else "", MUTED)))
        for button, price, effect in offers
    )


def _files(run: Run) -> Block:
    files, rest = first(run.files, 12)
    rows = []
    for file in files:
        size = line(("binary", MUTED)) if file.binary else line((f"+{file.added}", GOOD), (f" −{file.removed}", BAD))
        rows.append(([line((file.status[0].upper(), MUTED)), size], text(exact(" → ".join(file.names)))))
    return stack(grid(rows), rest)


def _last_said(run: Run, *roles: Role) -> Block:
    replies = [call.reply for call in run.calls if call.role in roles and call.reply]
    return text(clip(replies[-1].summary, 8, 800)) if replies else None


def _comments(run: Run) -> Block:
    return stack(*(text((f"{each.path}:{each.line}  ", INFO), clip(each.text, 4)) for each in run.comments))


PARTS: dict[str, Callable[[Run], Block]] = {
    "Your comments, for the next fix": _comments,
    "Rulings": rulings,
    "Files": _files,
    "Warnings": lambda run: warning_list(run.warnings),
    "The writer says": lambda run: _last_said(run, Role.GENERATE, Role.FIX),
    "Gates": gate_grid,
    "Output": gate_output,
    "Diagnosis": lambda run: _last_said(run, Role.DIAGNOSE),
    "Review": votes_in_brief,
    "Risk": risk_axes,
    "Task": lambda run: text(clip(run.brief.task, 40, 4000)),
    "Set-up": lambda run: plan_table(run.brief, run.plan),
}
