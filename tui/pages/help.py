"""The help page: every key as it is mapped now, with its name for `[tui.keys]`."""

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding

from tui import keys
from tui.look import INFO, MUTED, line, text
from tui.pages.layout import grid, page, section


def pane_bindings() -> dict[str, list[Binding]]:
    from tui.viewers.diff import DiffPane
    from tui.viewers.logs import LogPane

    panes = {"In the diff": DiffPane.BINDINGS, "In the logs": LogPane.BINDINGS}
    return {title: [b for b in declared if isinstance(b, Binding) and b.id] for title, declared in panes.items()}


def help_page(key: keys.KeyNames) -> RenderableType:
    moves = {binding.id for binding in keys.MOVE}
    panes = {title: [b for b in group if b.id not in moves] for title, group in pane_bindings().items()}
    sections = []
    for title, group in {**keys.GROUPS, **panes}.items():
        sections.append(section(title, grid(_row(binding, key) for binding in group)))
    advice = 'To change a key, give its italic name under [tui.keys] in your configuration: approve = "o".'
    return page(*sections, text((advice, MUTED)))


def _row(binding: Binding, key: keys.KeyNames) -> tuple[list[Text], Text]:
    spelled = line((" ".join(key.of(binding)).ljust(17), f"bold {INFO}"))
    return [spelled], text(binding.tooltip or binding.description, (f"  {binding.id}", f"italic {MUTED}"))
