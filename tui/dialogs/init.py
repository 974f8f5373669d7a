"""Shows the `aivp.toml` that would be written, and writes it on a yes."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from textual.app import App

from runner.api import setup
from tui.dialogs.reader import Reader
from tui.errands import Errands
from tui.keys import KeyNames
from tui.look import INFO, MUTED, text
from tui.pages.layout import boxed, marked, page, stack


def offer_init(
    app: App[None], errands: Errands, cwd: Path, key: KeyNames, after: Callable[[], Awaitable[None]]
) -> None:
    async def show(proposal: setup.Proposal) -> None:
        contents = text(proposal.text.strip())
        contents.highlight_regex(r"(?m)^\[.*?\]", f"bold {INFO}")
        contents.highlight_regex(r"(?m)(^| )#.*", MUTED)
        notes = stack(*(marked("•", INFO, text(note)) for note in proposal.notes))
        await app.push_screen(
            Reader(f"Write {proposal.path}?", page(notes, boxed(contents, MUTED)), key, "write"), write
        )

    def write(yes: bool | None) -> None:
        if yes:
            errands.start("Writing aivp.toml", lambda: setup.init(cwd), written)

    async def written(proposal: setup.Proposal) -> None:
        app.notify(f"Wrote {proposal.path.name}. Press {key('new')} to start a run.")
        await after()

    errands.start("Looking at this repository", lambda: setup.propose(cwd), show, writes=False)
