"""Shows the `aivp.toml` that would be written, and writes it on a yes."""

from runner.api import setup
from tui.board import Board
from tui.dialogs.reader import Reader
from tui.look import INFO, MUTED, text
from tui.pages.layout import boxed, marked, page, stack


def offer_init(board: Board) -> None:
    app, cwd = board.app, board.feed.cwd

    async def show(proposal: setup.Proposal) -> None:
        contents = text(proposal.text.strip())
        contents.highlight_regex(r"(?m)^\[.*?\]", f"bold {INFO}")
        contents.highlight_regex(r"(?m)(^| )#.*", MUTED)
        notes = stack(*(marked("•", INFO, text(note)) for note in proposal.notes))
        await app.push_screen(
            Reader("Write aivp.toml?", page(notes, boxed(contents, MUTED)), board.key, "write"), write
        )

    def write(yes: bool | None) -> None:
        if yes:
            board.errands.start("Writing aivp.toml", lambda: setup.init(cwd), written)

    async def written(proposal: setup.Proposal) -> None:
        app.notify(f"Wrote {proposal.path}. Press {board.key('new')} to start a run.")
        await board.reload()

    if board.listing.place and board.listing.configured:
        app.notify("This repository has its aivp.toml already. `aivp doctor` checks it.")
    else:
        board.errands.start("Looking at this repository", lambda: setup.propose(cwd), show, writes=False)
