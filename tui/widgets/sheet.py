"""Widgets that draw Rich renderables: a scrolling page, and a one-line bar."""

from collections.abc import Callable

from rich.console import RenderableType
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from tui import keys
from tui.look import segments
from tui.pages.layout import Page, Pinned


def paint(widget: Widget, renderable: RenderableType, width: int) -> list[Strip]:
    console = widget.app.console
    options = console.options.update(width=max(1, width), height=None, markup=False, highlight=False)
    return [Strip(segments, width) for segments in console.render_lines(renderable, options)]


class Sheet(ScrollView, can_focus=True):
    """A page that is laid out once for each width, and drawn by visible line."""

    BINDINGS = keys.bindings(*keys.MOVE)

    def __init__(self, page: Page = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._page = page
        self._width = 0
        self._met_mouse = False  # only selecting needs each segment's offset, and those are slow to make
        self._strips: list[Strip] = []
        self._keys = range(0)  # the lines of a pinned page's keys
        self._stand_in: list[Strip] = []

    def show(self, page: Page) -> None:
        self._page, before = page, self._strips
        if self._width:
            self._lay_out()
        if self._strips != before:
            self.refresh(layout=self.styles.is_auto_height)

    @property
    def plain(self) -> str:
        return "\n".join(strip.text.rstrip() for strip in self._strips)

    def _fit(self, outer_width: int) -> None:
        width = outer_width - 2  # room for the scroll bar, so that its coming and going changes nothing
        if width > 0 and width != self._width:
            self._width = width
            self._lay_out()

    def _lay_out(self) -> None:
        page, width = self._page, self._width
        if isinstance(page, Pinned):
            above, middle, below = (paint(self, part, width) for part in (page.above, page.keys, page.below))
            self._strips, self._keys = above + middle + below, range(len(above), len(above) + len(middle))
            self._stand_in = paint(self, page.stand_in, width)
        else:
            self._strips, self._keys = paint(self, page, width), range(0)
        self.virtual_size = Size(width, len(self._strips))

    def _line_at(self, y: int) -> Strip:
        strips, fold = self._strips, self.scroll_offset.y + self.size.height
        if self._keys.stop > fold and y >= (start := min(self._keys.start, fold - len(self._stand_in))):
            strips, y = self._stand_in, y - start
        return strips[y] if y < len(strips) else Strip([])

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(width)
        return len(self._strips)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._fit(self.size.width)
        self._plain = self.rich_style  # too slow for each line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        strip = self._line_at(y)
        if (selection := self.text_selection) and (span := selection.get_span(y)):
            start = Text(strip.text[: span[0]]).cell_len
            end = strip.cell_length if span[1] == -1 else Text(strip.text[: span[1]]).cell_len
            marked = strip.crop(start, end).apply_style(self.app.console.get_style("reverse"))
            strip = Strip.join([strip.crop(0, start), marked, strip.crop(end)])
        strip = strip.adjust_cell_length(self._width + 2).apply_style(self._plain)
        return strip.apply_offsets(0, y) if self._met_mouse else strip

    def on_enter(self) -> None:
        if not self._met_mouse:
            self._met_mouse = True
            self.refresh()

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract(self.plain), "\n"

    def action_move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * (self.size.height // 2))

    def action_top(self) -> None:
        self.scroll_to(y=0, animate=False)

    def action_bottom(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False)


class Bar(Widget):
    """One line, composed for the width that it has, and repainted only when it changes."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._compose_line: Callable[[int], Text] = lambda width: Text()
        self._drawn = Text()

    def show(self, compose_line: Callable[[int], Text]) -> None:
        self._compose_line = compose_line
        if self.is_mounted and compose_line(self.size.width) != self._drawn:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        self._drawn = self._compose_line(self.size.width)
        return Strip(segments(self._drawn, self.app.console, self.size.width)).apply_style(self.rich_style)
