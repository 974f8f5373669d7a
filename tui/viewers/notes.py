"""What is said about a change, to be shown beside its lines: rule warnings, findings and comments."""

from typing import Literal, NamedTuple

from runner.model.change import RuleWarning
from runner.model.risk import Risk
from runner.model.run import Run
from runner.model.verdict import Finding
from tui.look import with_names

Tone = Literal["deletion", "grave", "mild", "comment"]
SYMBOLS: dict[Tone, str] = {"deletion": "▲", "grave": "▲", "mild": "△", "comment": "✎"}  # worst first


class Note(NamedTuple):
    path: str
    tone: Tone
    title: str
    text: str
    line: int | None = None
    old_line: int | None = None
    names: tuple[str, ...] = ()  # what vanished
    flag: bool = False  # a rule's warning

    @property
    def gone(self) -> str:
        return f"Gone: {', '.join(self.names)}" if self.names else ""


def notes_on(run: Run, attempt: int | None = None) -> list[Note]:
    """For the whole change, or for what one attempt changed."""
    if not run.attempts:
        return []
    shown = run.attempts[-1 if attempt is None else attempt]
    notes = sorted(map(_warning, shown.warnings), key=lambda note: list(SYMBOLS).index(note.tone))
    for seat, call in run.votes(shown).items():
        if call.reply and call.reply.review:
            notes += [_finding(finding, run.plan.seats[seat].persona) for finding in call.reply.review.findings]
    if shown is run.attempt:
        for comment in run.comments:
            line, old_line = (None, comment.line) if comment.old_side else (comment.line, None)
            notes.append(Note(comment.path, "comment", "Your comment", comment.text, line, old_line))
    # Old line numbers count in the base, which only the first attempt starts from.
    return [note._replace(old_line=None) for note in notes] if attempt else notes


def _warning(warning: RuleWarning) -> Note:
    tone: Tone = "deletion" if warning.rule == "large_deletion" else "grave" if warning.level is Risk.HIGH else "mild"
    title = f"{warning.level} {warning.rule}"
    text = with_names(warning.message, warning.names)
    return Note(warning.path, tone, title, text, warning.line, warning.old_line, tuple(warning.names), True)


def _finding(finding: Finding, persona: str) -> Note:
    title = f"{finding.severity} ({persona}{', cites a place that does not exist' if finding.miscited else ''})"
    text = finding.message + (f"\n$ {finding.repro}" if finding.repro else "")
    return Note(finding.file or "", "mild" if finding.severity == "minor" else "grave", title, text, finding.line)
