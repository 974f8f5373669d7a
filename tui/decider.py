"""Takes a decision from its key to the API: asks once, sends it once, and keeps what was typed if it is refused."""

from collections.abc import Awaitable, Callable, Set

from textual.app import App

from runner.api import decide
from runner.model.run import Comment, Run
from runner.model.words import place
from tui.choices import Choice, choices
from tui.errands import Errands
from tui.keys import KeyNames
from tui.look import REASONS, STATES, clip


class Decider:
    def __init__(
        self, app: App[None], errands: Errands, key: KeyNames, after: Callable[[Run, bool], Awaitable[None]]
    ) -> None:
        """`after` is told the run, and whether its question is now answered."""
        self._app, self._errands, self._key, self._after = app, errands, key, after
        self._sending: set[str] = set()
        self._drafts: dict[object, str] = {}

    async def ask(self, run: Run, name: str, left_out: Set[str]) -> None:
        if run.id in self._sending:
            return
        fitting = {choice.key: choice for choice in choices(run, left_out)}
        choice = fitting.get("resume" if name == "retry" and name not in fitting else name)
        if choice is None:
            keys = ", ".join(f"{self._key(each.key)} {each.label}" for each in fitting.values())
            state = REASONS[next(iter(run.reasons))] if run.reasons else STATES[run.state]
            advice = f" Its keys: {keys}." if keys else ""
            self._app.notify(f"{self._key(name)} does not fit this run ({state[2]}).{advice}", timeout=6)
        elif name == "approve" and left_out and all(file.path in left_out for file in run.files):
            self._app.notify("Every file is left out. Include one in the diff, or reject the run.", severity="warning")
        else:
            from tui.dialogs.confirm import Confirm

            dialog = Confirm(run, choice, self._key, self._drafts.get((run.id, choice.key), ""))
            await self._app.push_screen(dialog, lambda yes: self._answered(run, choice, dialog.typed, bool(yes)))

    def _answered(self, run: Run, choice: Choice, typed: str, yes: bool) -> None:
        self._drafts[run.id, choice.key] = typed
        if not yes:
            return

        async def done(_: object) -> None:
            del self._drafts[run.id, choice.key]
            self._sending.remove(run.id)
            self._app.notify(f"{choice.progress[1]}: {clip(run.brief.title, 1, 60)}", timeout=3)
            await self._after(run, bool(run.reasons))

        async def refused(message: str) -> None:
            self._sending.remove(run.id)
            self._errands.complain(message)
            await self._after(run, False)

        self._sending.add(run.id)
        self._errands.start(choice.progress[0], lambda: choice.perform(typed), done, refused)

    async def comment(self, run: Run, path: str, line: int, old_side: bool) -> None:
        """Write, change or, by emptying it, remove the comment on a line."""
        from tui.dialogs.confirm import Confirm

        if "comment" not in decide.actions(run):
            self._app.notify("A comment goes to the next fix, and this run will have none.", severity="warning")
            return
        old = next((c for c in run.comments if (c.path, c.line, c.old_side) == (path, line, old_side)), None)

        def save(words: str) -> None:
            if words:
                decide.comment(run.id, Comment(path, line, words, old_side))
            if old:
                decide.uncomment(run.id, run.comments.index(old))

        effect = "It goes to the next fix." + " Empty it to remove it." * bool(old)
        choice = Choice(
            "comment", "save", f"Comment on {place(path, line)}", effect, ("Saving", "Saved"), save, typed="comment"
        )
        dialog = Confirm(run, choice, self._key, old.text if old else "")

        def answered(yes: bool | None) -> None:
            if yes:
                self._errands.start(choice.progress[0], lambda: save(dialog.typed), lambda _: self._after(run, False))

        await self._app.push_screen(dialog, answered)
