"""The entries of the command palette."""

from collections.abc import Iterator

from textual.markup import escape

from runner.model.run import Run
from tui import keys
from tui.choices import choices

POINTLESS = ("back", "pane", "next_run", "previous_run")  # nobody opens a palette to press these


def commands(run: Run | None, key: keys.KeyNames, themes: list[str]) -> Iterator[tuple[str, str, str]]:
    """A title, a line of help and an action for each. Textual reads both texts as markup."""
    fitting = {choice.key for choice in choices(run)} if run else set()
    offered = [binding for binding in keys.DECIDE if binding.id in fitting] + keys.TABS * bool(run) + keys.AROUND
    for binding in offered:
        if binding.id not in POINTLESS:
            yield binding.description, escape(f"Key: {key.of(binding)[0]}"), binding.action
    if run:
        for name, words in (("run's id", run.id), ("branch's name", run.branch)):
            if words:
                yield f"Copy the {name}", escape(words), f"app.copy_words({words!r})"
    for theme in themes:
        yield escape(f"Theme: {theme}"), "Switch now", f"app.use_theme({theme!r})"
