"""The panel's votes and findings: in full for the Review tab, in brief for a card."""

from rich.console import RenderableType
from rich.text import Text

from runner.model.run import Attempt, Role, Run
from runner.model.verdict import Finding
from tui.look import BAD, GOOD, INFO, MUTED, WARN, cited, clip, explained, level, line, text
from tui.pages.layout import Block, first, marked, page, section, stack
from tui.pages.risk import risk_axes

SEVERITIES = {"critical": f"bold {BAD}", "major": BAD, "minor": MUTED}


def review_page(run: Run) -> RenderableType:
    blocks: list[Block] = []
    for attempt in reversed(run.attempts):
        if run.votes(attempt):
            seats = [_seat(run, attempt, number) for number in range(len(run.plan.seats))]
            blocks.append(section(f"Attempt {attempt.number + 1}", page(tally(run, attempt), *seats)))
        for call in run.calls_on(attempt, Role.DIAGNOSE):
            if call.reply:
                said = text(clip(call.reply.summary or call.reply.problem, 30))
                blocks.append(section(f"Diagnosis by {call.agent}", said))
        if attempt is run.attempt:
            blocks.append(section("Risk", risk_axes(run)))
    if any(blocks):
        return page(*blocks)
    panel = ", ".join(f"{seat.persona} ({seat.agent})" for seat in run.plan.seats)
    return page(text(("No review yet.", "bold")), text(f"The panel votes once the gates pass: {panel}.", style=MUTED))


def tally(run: Run, attempt: Attempt) -> Text:
    votes = run.tally(attempt)
    if votes.passed:
        return text((f"✓ The vote passes {votes.ayes}:{votes.noes}", f"bold {GOOD}"))
    if votes.failed:
        return text((f"✗ The vote fails {votes.noes}:{votes.ayes}", f"bold {BAD}"))
    voting = any(call.reply is None for call in run.votes(attempt).values())
    figures = f"  {votes.ayes} for, {votes.noes} against, of {votes.seats}"
    return text(("The panel is voting" if voting else "No majority", f"bold {WARN}"), (figures, MUTED))


def _seat(run: Run, attempt: Attempt, number: int, brief: bool = False) -> Block:
    seat, call = run.plan.seats[number], run.votes(attempt).get(number)
    who = text((seat.persona, "bold"), (f" {seat.agent}  ", MUTED))
    if call is None or call.reply is None:
        return marked("◐" if call else "·", INFO, text(who, ("reading" if call else "not asked", MUTED)))
    if (review := call.reply.review) is None:
        problem = None if brief and explained(run, call.reply.problem) else text(clip(call.reply.problem, 4))
        return marked("?", WARN, stack(text(who, ("no vote", WARN)), problem))
    mark, style, word = ("✓", GOOD, "pass") if review.passes else ("✗", BAD, "fail")
    title = text(who, (word, style), (" · risk ", MUTED), level(review.risk))
    if run.tally(attempt).failed if review.passes else run.tally(attempt).passed:
        title.append(" · outvoted, kept as a note", WARN)
    elif review.passes and review.verdict == "fail":
        title.append(" · minor findings buy no fix", MUTED)
    findings = sorted(review.findings, key=lambda finding: list(SEVERITIES).index(finding.severity))
    shown, rest = first([f for f in findings if f.severity != "minor"], 2) if brief else first(findings, 100)
    body = stack(
        title,
        None if brief else text(clip(call.reply.summary, 20)),
        *(_finding(run, attempt, finding, brief) for finding in shown),
        rest,
        text((f"Did not read: {clip(', '.join(call.unread), 1, 600)}", WARN)) if call.unread else None,
    )
    return marked(mark, style, body)


def _finding(run: Run, attempt: Attempt, finding: Finding, brief: bool) -> Block:
    title = text(
        (finding.severity, SEVERITIES[finding.severity]), "  ", text(cited(finding.file, finding.line), style=INFO)
    )
    if finding.miscited:
        title.append("  miscited: no such file or line", WARN)
    message = text(clip(finding.message, 3, 300) if brief else clip(finding.message, 30))
    return marked("•", MUTED, stack(title, message, _repro(run, attempt, finding.repro) if finding.repro else None))


def _repro(run: Run, attempt: Attempt, command: str) -> Text:
    fails = [each.repros[command] for each in run.attempts[attempt.number :] if command in each.repros]
    if not fails:
        status = ("repro not run", MUTED)
    elif not fails[0]:
        status = ("repro did not fail", WARN)
    else:
        status = ("repro confirmed", f"bold {BAD}") if fails[-1] else ("repro confirmed, now fixed", GOOD)
    return line(status, (f"  $ {clip(command, 1, 300)}", MUTED))


def votes_in_brief(run: Run) -> Block:
    attempt = run.attempt
    if attempt is None or not run.votes(attempt):
        return None
    seats = [_seat(run, attempt, number, brief=True) for number in range(len(run.plan.seats))]
    return stack(tally(run, attempt) if len(seats) > 1 else None, *seats)


def has_critical_finding(run: Run) -> bool:
    return any(finding.severity == "critical" for finding in run.tally(run.attempt).findings) if run.attempt else False
