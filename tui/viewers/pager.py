"""A window on lines, with a cursor, a selection and a scroll bar."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from re import Pattern
from typing import Generic

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Region, Size, clamp
from textual.strip import Strip
from textual.widget import Widget

from tui.viewers import rows
from tui.viewers.document import Lines, P
from tui.viewers.palette import Palette

MARGIN = 3  # rows kept in view beyond the cursor
EDGES = 2  # columns for the cursor's mark and the scroll bar
WHEEL = 3


class Pager(Widget, Generic[P]):
    """The view hangs on the cursor, so a new width, a new layout or new lines leave the person where they were."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Pager { width: 1fr; height: 1fr; }"

    def __init__(self, moved: Callable[[], None]) -> None:
        super().__init__()
        self.lines: Lines[P] | None = None
        self.cursor: P | None = None
        self.mark: P | None = None  # the other end of the selection
        self.following = False  # the cursor stays on the last line
        self.wrapping = True
        self.shift = 0  # columns scrolled sideways
        self.pattern: Pattern[str] | None = None
        self.notice = ""  # shown while there are no lines
        self._moved = moved
        self._row = 0  # which row of its line the cursor is on
        self._y = 0  # how far down the window the cursor is
        self._look: object = None
        self._painted: LRUCache[P, list[Strip]] = LRUCache(400)
        self._shown: list[tuple[P, int]] = []
        self._frame: list[Strip] | None = None
        self._on_bar = False

    def paint(self, place: P, width: int) -> list[Strip]:
        """The rows of one line: at least one."""
        raise NotImplementedError

    def lit_columns(self, width: int) -> int:
        """How much of the cursor's row is highlighted."""
        return width

    @cached_property
    def palette(self) -> Palette:
        return Palette(self)

    @property
    def extent(self) -> Size:
        """Keys typed ahead come before the first layout, so until then the terminal's size stands in."""
        return self.size or self.app.size

    def load(self, lines: Lines[P], place: P) -> None:
        """Show other lines, with the cursor as far down the window as it was."""
        self.lines, self.mark = lines, None
        if place != self.cursor:
            self.cursor, self._row = place, 0
        self.repaint()

    def clear(self, notice: str) -> None:
        self.lines = self.cursor = self.mark = None
        self.notice = notice
        self.repaint()

    def repaint(self) -> None:
        self._painted.clear()
        self.redraw()

    def repaint_line(self, place: P) -> None:
        self._painted.discard(place)
        if self.following or any(shown == place for shown, _ in self._shown):
            self.redraw()

    def redraw(self) -> None:
        if self.following and self.lines is not None:
            self.cursor = self.lines.at(1)
        self._frame = None
        self.refresh()
        self._moved()

    def go(self, place: P, y: int | None = None) -> None:
        """Put the cursor on a line, `y` rows down the window. By default the window moves only if it has to."""
        if y is None:
            y = self._shown.index((place, 0)) if (place, 0) in self._shown else self.extent.height // 3
        self._settle(place, 0, y)

    def go_to_match(self, place: P, pattern: Pattern[str]) -> None:
        self.go(place)
        self._row = next((n for n, row in enumerate(self._rows(place)) if pattern.search(row.text)), 0)

    def follow(self) -> None:
        self.following = True
        self.redraw()

    def move(self, count: int, scroll: bool = False) -> None:
        """Move the cursor by rows; with `scroll`, the window goes along."""
        if self.cursor is None:
            return
        self._lay_out()
        passed = list(islice(self._beyond(backwards=count < 0), abs(count)))
        if not passed:
            return
        y, height = self._y, self.extent.height
        if not scroll:
            margin = min(MARGIN, height // 3)
            y = clamp(y + count, min(y, margin), max(y, height - 1 - margin))
        self._settle(*passed[-1], y)

    def _settle(self, place: P, row: int, y: int) -> None:
        self.cursor, self._row, self._y, self.following = place, row, y, False
        self.redraw()

    def _rows(self, place: P) -> list[Strip]:
        if (painted := self._painted.get(place)) is None:
            width = max(self.extent.width - EDGES, 1)
            painted = self._painted[place] = [
                rows.fill(row, width, self.palette.plain) for row in self.paint(place, width)
            ]
        return painted

    def _beyond(self, backwards: bool) -> Iterator[tuple[P, int]]:
        """The rows above or below the cursor, nearest first."""
        assert self.lines is not None and self.cursor is not None
        for place in self.lines.walk(self.cursor, backwards):
            numbers = range(len(self._rows(place)))
            if place == self.cursor:
                numbers = numbers[: self._row] if backwards else numbers[self._row + 1 :]
            for number in reversed(numbers) if backwards else numbers:
                yield place, number

    def _lay_out(self) -> None:
        if (look := (self.size.width, self.app.theme, self.visual_style)) != self._look:
            self._look, self.palette = look, Palette(self)
            self._painted.clear()
        if self.cursor is None:
            self._shown = []
            return
        room = self.extent.height - 1
        last_row = len(self._rows(self.cursor)) - 1
        self._row = last_row if self.following else min(self._row, last_row)
        upwards = self._beyond(backwards=True)
        above = list(islice(upwards, min(self._y, room)))
        below = list(islice(self._beyond(backwards=False), room - len(above)))
        above += islice(upwards, room - len(above) - len(below))
        self._y = len(above)
        self._shown = [*reversed(above), (self.cursor, self._row), *below]

    def _thumb(self) -> range:
        """The rows of the scroll bar's thumb; none when everything is in view."""
        assert self.lines is not None
        (top, top_row), (bottom, bottom_row) = self._shown[0], self._shown[-1]
        at_start = top_row == 0 and self.lines.before(top) is None
        at_end = bottom_row == len(self._rows(bottom)) - 1 and self.lines.after(bottom) is None
        if at_start and at_end:
            return range(0)
        height = self.size.height
        start = min(int(self.lines.fraction(top) * height), height - 1)
        return range(start, height if at_end else max(start + 1, int(self.lines.fraction(bottom) * height)))

    def _draw(self) -> list[Strip]:
        self._lay_out()
        palette, width = self.palette, self.size.width
        if self.cursor is None:
            notice = rows.wrap(Text(self.notice), width - EDGES)
            return [rows.fill(Strip([Segment(" "), *row]), width, palette.plain + palette.muted) for row in notice]
        first, last = sorted((self.cursor, self.cursor if self.mark is None else self.mark))
        thumb, lit, edge = self._thumb(), self.lit_columns(width - EDGES), palette.plain + palette.accent
        frame = []
        for y, (place, number) in enumerate(self._shown):
            row = self._rows(place)[number]
            selected = self.mark is not None and not (place < first or last < place)
            if y == self._y or selected:
                row = Strip([*Segment.apply_style(row.crop(0, lit), post_style=palette.cursor), *row.crop(lit)])
            mark = "▸" if y == self._y else "▌" if selected else " "
            bar = Segment("▐" if y in thumb else " ", palette.plain + palette.muted)
            frame.append(Strip([Segment(mark, edge), *row, bar], width))
        return frame

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._frame is None or self._look != (self.size.width, self.app.theme, self.visual_style):
            self._frame = self._draw()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        frame = self._frame or []
        return frame[y] if y < len(frame) else Strip.blank(self.size.width, self.palette.plain)

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.move(WHEEL, scroll=True)

    def on_mouse_scroll_up(self) -> None:
        self.move(-WHEEL, scroll=True)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        self.mark = None
        self._on_bar = event.get_content_offset_capture(self).x == self.size.width - 1
        self._point(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            if self.mark is None and not self._on_bar:
                self.mark = self.cursor
            self._point(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _point(self, event: events.MouseEvent) -> None:
        if self.lines is None:
            return
        y = event.get_content_offset_capture(self).y
        self._lay_out()
        if self._on_bar:
            self.go(self.lines.at(clamp(y / max(self.size.height - 1, 1), 0, 1)), y=0)
        elif 0 <= y < len(self._shown):
            self._settle(*self._shown[y], y)
        else:
            self.move(-1 if y < 0 else 1, scroll=True)
