"""The list beside a diff or a log."""

from collections.abc import Callable

from textual.geometry import Size
from textual.strip import Strip

from tui.viewers.document import Lines
from tui.viewers.pager import Pager


class Numbered(Lines[int]):
    def __init__(self, count: int) -> None:
        self._last = count - 1

    def at(self, fraction: float) -> int:
        return round(fraction * self._last)

    def fraction(self, place: int) -> float:
        return place / (self._last + 1)

    def after(self, place: int) -> int | None:
        return place + 1 if place < self._last else None

    def before(self, place: int) -> int | None:
        return place - 1 if place else None


class Listing(Pager[int]):
    """Calls `picked` when the mouse moves its cursor."""

    def __init__(self, paint: Callable[[int, int], list[Strip]], picked: Callable[[int], None]) -> None:
        super().__init__(self._tell)
        self._paint, self._picked = paint, picked
        self._known: int | None = None
        self._height = 0

    def paint(self, place: int, width: int) -> list[Strip]:
        return self._paint(place, width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height

    def show(self, count: int, current: int, more_rows: int = 0) -> None:
        """`more_rows` is what the items take beyond a row each."""
        if self._height != count + more_rows:
            self._height = count + more_rows
            self.refresh(layout=True)
        self.visible = count > 0
        self._known = current if count else None
        if count:
            self.load(Numbered(count), current)
        else:
            self.clear("")

    def point_at(self, current: int) -> None:
        if current != self._known and self.lines is not None:
            self._known = current
            self.go(current)

    def _tell(self) -> None:
        self.mark = None
        if self.cursor is not None and self.cursor != self._known:
            self._known = self.cursor
            self._picked(self.cursor)
