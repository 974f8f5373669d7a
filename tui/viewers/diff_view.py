"""Drawing a change: headings, numbered lines in one column or two, and notes."""

from collections.abc import Callable
from itertools import zip_longest

from rich.segment import Segment
from rich.text import Span, Text
from textual.strip import Strip

from runner.model.text import SPELLED, spelled_out
from tui.viewers import rows, words
from tui.viewers.change import HEADING, TOP, Change, Place
from tui.viewers.labels import counts, facts, note_rows
from tui.viewers.pager import Pager
from tui.viewers.palette import MATCH
from tui.viewers.patch import LINE_BYTES, Hunk

BOM = "\ufeff"


class DiffView(Pager[Place]):
    left_out: frozenset[str] = frozenset()
    awaits_colours = False
    _colours: Callable[[str, Hunk, int, str], list[Span]] | None = None

    @property
    def change(self) -> Change:
        assert isinstance(self.lines, Change)
        return self.lines

    def lit_columns(self, width: int) -> int:
        if self.cursor is None or self.cursor.line == HEADING:
            return width
        return (self._digits(self.cursor) + 1) * (1 if self.change.side_by_side else 2)

    def paint(self, place: Place, width: int) -> list[Strip]:
        change = self.change
        placed = change.placed_notes(place.file)
        notes = [note for at in change.beside(place) for note in placed.get(at, [])]
        if place.hunk == HEADING:
            elsewhere = change.notes.get(None, []) if place == TOP else []
            return [
                *(row for note in elsewhere for row in note_rows(note, width, self.palette, cite=True)),
                *self._file_heading(place.file, width),
                *(row for note in notes for row in note_rows(note, width, self.palette, cite=bool(note.line))),
            ]
        if place.line == HEADING:
            drawn = [self._hunk_heading(change.hunk(place), width)]
        elif change.side_by_side:
            drawn = self._both_sides(place, width)
        else:
            drawn = self._line(place, (True, False), width)
        return drawn + [row for note in notes for row in note_rows(note, width, self.palette)]

    def _file_heading(self, index: int, width: int) -> list[Strip]:
        file, palette = self.change.files[index], self.palette
        text = Text.assemble((" → ".join(map(spelled_out, file.names)), "bold"), " ", counts(file, palette))
        for fact in facts(file):
            text.append(f" · {fact}", palette.accent)
        if file.path in self.left_out:
            text.append(" · LEFT OUT", palette.warning)
        if self.pattern:
            text.highlight_regex(self.pattern, MATCH)
        return [rows.fill(row, width, palette.heading) for row in rows.wrap(text, width)]

    def _hunk_heading(self, hunk: Hunk, width: int) -> Strip:
        text = Text(f"@@ -{hunk.old_start} +{hunk.new_start} @@ {spelled_out(hunk.heading.rstrip())}")
        return rows.clip(text, width).apply_style(self.palette.accent)

    def _both_sides(self, place: Place, width: int) -> list[Strip]:
        lines, signs = self.change.beside(place), self.change.hunk(place).signs
        half = max((width - 1) // 2, 1)
        left = [] if signs[place.line] == "+" else self._line(place, (True,), half)
        right = [] if signs[lines[-1].line] == "-" else self._line(lines[-1], (False,), half)
        divider = Strip([Segment("│", self.palette.muted)])
        return [Strip.join((old, divider, new)) for old, new in zip_longest(left, right, fillvalue=Strip.blank(half))]

    def _line(self, place: Place, sides: tuple[bool, ...], width: int) -> list[Strip]:
        """With a line number for each of `sides`, where True is the old one."""
        hunk, digits, palette = self.change.hunk(place), self._digits(place), self.palette
        sign = hunk.signs[place.line]
        numbers = "".join(
            f"{'' if sign == ('+' if old else '-') else hunk.number(place.line, old):>{digits}} " for old in sides
        )
        room = max(width - len(numbers) - 2, 2)
        code = self._code(place)
        parts = rows.fold(code, room) if self.wrapping else [rows.clip(code, room, self.shift)]
        mark = Segment(f"{sign} ", palette.good if sign == "+" else palette.bad)
        gutters = [numbers] + ["↪ ".rjust(len(numbers))] * (len(parts) - 1)
        return [
            rows.fill(Strip([Segment(gutter, palette.muted), mark, *part]), width, palette.line[sign])
            for gutter, part in zip(gutters, parts, strict=True)
        ]

    def _code(self, place: Place) -> Text:
        hunk, index, palette = self.change.hunk(place), place.line, self.palette
        sign, line = hunk.signs[index], hunk.text(index)
        other = None if sign == " " else words.counterpart(hunk, index)
        other_line = line if other is None else hunk.text(other)
        text = Text(_readable(line, other_line))
        if self._colours:
            text.spans += self._colours(self.change.files[place.file].path, hunk, index, palette.syntax)
        elif not self.awaits_colours:
            self.awaits_colours = self.call_after_refresh(self._add_colours)
        if other is not None:
            for start, end in words.changed_words(text.plain, _readable(other_line, line)):
                text.stylize(palette.word[sign], start, end)
        text.highlight_regex(SPELLED, palette.alarm + palette.warning)
        if self.pattern:
            text.highlight_regex(self.pattern, MATCH)
        if (unseen := len(hunk.lines[index]) - 1 - LINE_BYTES) > 0:
            text.append(f" … {unseen:,} more bytes in this line", palette.alarm)
        if index in hunk.unterminated:
            text.append("  ∅ no line break at the end", palette.muted)
        return text

    def _add_colours(self) -> None:
        """The first lines are drawn plain, since loading Pygments takes longer than drawing them."""
        from tui.viewers.syntax import colours

        self._colours, self.awaits_colours = colours, False
        self.repaint()

    def _digits(self, place: Place) -> int:
        last = self.change.hunks(place.file)[-1]
        return max(len(str(max(last.old_start, last.new_start) + len(last.lines))), 3)


def _readable(line: str, other: str) -> str:
    """A byte order mark or a CRLF ending is shown only where it is part of what changed."""
    if other.startswith(BOM):
        line = line.removeprefix(BOM)
    if other.endswith("\r"):
        line = line.removesuffix("\r")
    return spelled_out(line)
