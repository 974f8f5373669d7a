"""How a changed file and a note are put into words, in the diff and in its file list."""

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from runner.model.change import FileChange
from runner.model.text import literal, spelled_out
from runner.model.words import place
from tui.viewers import rows
from tui.viewers.notes import SYMBOLS, Note, Tone
from tui.viewers.palette import Palette

KINDS = {"100755": "executable", "120000": "symbolic link", "160000": "submodule"}
GONE_ROWS = 4  # in the file list; the hunk names them all


def counts(file: FileChange, palette: Palette) -> Text:
    text = Text()
    if file.added:
        text.append(f" +{file.added:,}", palette.good)
    if file.removed:
        text.append(f" −{file.removed:,}", palette.bad)
    return text


def facts(file: FileChange) -> list[str]:
    """What the lines of a file's diff do not say."""
    found = [] if file.status == "modified" else [file.status.replace("added", "new file")]
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        kinds = (KINDS.get(mode, "plain file") for mode in (file.old_mode, file.new_mode))
        found.append(f"mode {file.old_mode} → {file.new_mode} ({' → '.join(kinds)})")
    elif kind := KINDS.get(file.new_mode or file.old_mode):
        found.append(kind)
    if file.binary:
        found.append("binary")
    return found


def file_rows(file: FileChange, notes: list[Note], left_out: bool, width: int, palette: Palette) -> list[Strip]:
    right = Text.assemble((" binary", palette.muted)) if file.binary else counts(file, palette)
    left = Text.assemble("✗ " if left_out else "", (f"{file.status[0].upper()} ", palette.muted))
    if worst := next((tone for tone in SYMBOLS if any(note.tone == tone for note in notes)), None):
        left.append(f"{SYMBOLS[worst]} ", _ink(worst, palette))
    name = rows.tail(spelled_out(file.path), width - left.cell_len - right.cell_len)
    left.append(name, Style(strike=True) + palette.muted if left_out else None)
    drawn = [rows.spread(left, right, width)]
    for note in notes:
        if note.tone == "deletion":
            banner = rows.wrap(Text(literal(note.gone or "Large deletion")), width - 2)
            if len(banner) > GONE_ROWS:
                banner[GONE_ROWS - 1 :] = [Strip([Segment(f"… {len(note.names):,} in all")])]
            drawn += [rows.fill(Strip([Segment("  "), *row]), width, palette.alarm) for row in banner]
    return drawn


def note_rows(note: Note, width: int, palette: Palette, cite: bool = False) -> list[Strip]:
    """With `cite`, the note names its place, since it is not beside it."""
    ink = _ink(note.tone, palette)
    where = f" at {place(spelled_out(note.path), note.line)}" if cite and note.path else ""
    text = Text.assemble((literal(f"{SYMBOLS[note.tone]} {note.title}{where}: "), ink + Style(bold=True)))
    text.append(literal(note.text))
    text.expand_tabs()
    paper = palette.alarm if note.tone == "deletion" else palette.note
    return [rows.fill(Strip([Segment("┃ ", ink), *row]), width, paper) for row in rows.wrap(text, width - 2)]


def _ink(tone: Tone, palette: Palette) -> Style:
    return {"mild": palette.warning, "comment": palette.accent}.get(tone, palette.bad)
