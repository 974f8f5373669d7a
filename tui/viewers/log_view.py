"""Drawing a log in the colours that its program chose."""

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from runner.model.text import COLOUR_CODE, literal, spelled_out
from tui.viewers import rows
from tui.viewers.logfile import LogFile, last_state
from tui.viewers.pager import Pager
from tui.viewers.palette import MATCH

READABLE = Style(conceal=False, blink=False, blink2=False)


class LogView(Pager[int]):
    exact = False  # a prompt or a command: nothing in it is obeyed or dropped

    def paint(self, place: int, width: int) -> list[Strip]:
        assert isinstance(self.lines, LogFile)
        line = self.lines.raw(place)
        if self.exact:
            text = Text(spelled_out(line.removesuffix("\n").removesuffix("\r")))
        else:
            text = coloured(self.lines.colours_before(place) + last_state(line))
        if self.pattern:
            text.highlight_regex(self.pattern, MATCH)
        return rows.wrap(text, width) if self.wrapping else [rows.clip(text, width, self.shift)]

    def move(self, count: int, scroll: bool = False) -> None:
        """A log scrolls at the first key, and is followed again from its last row."""
        super().move(count, scroll=True)
        if count > 0 and self.cursor is not None and next(self._beyond(backwards=False), None) is None:
            self.follow()

    def lit_columns(self, width: int) -> int:
        return 0 if self.following else width


def coloured(line: str) -> Text:
    parts = COLOUR_CODE.split(line)
    parts[::2] = map(literal, parts[::2])
    if len(parts) == 1:
        text = Text(parts[0])
    else:
        text = Text.from_ansi("".join(parts))
        text.stylize(READABLE)
    text.expand_tabs()
    return text
