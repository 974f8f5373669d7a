"""Runs over real git trees, and an app that shows one pane."""

from contextlib import asynccontextmanager

from textual.app import App

from runner.api import runs
from runner.config.schema import Config
from runner.engine.site import freeze
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.plan import Brief, Limits, Plan, Seat
from runner.model.run import Attempt, Call, Role, Run, Span
from runner.model.verdict import Outcome, Reply, Review
from tests.support.repos import commit, git, make_repo
from themes.loader import BUILT_IN, load_palettes
from tui.viewers.diff_view import DiffView

LIMITS = Limits(2, {}, 300, 900)
PLAN = Plan({}, "codex", [Seat("careful", "claude")], "codex", [], LIMITS)


def numbered(count, **replaced):
    """Lines `line 1` and on. `l7="text"` replaces the seventh, and None removes it."""
    lines = (replaced.get(f"l{n}", f"line {n}") for n in range(1, count + 1))
    return "".join(f"{line}\n" for line in lines if line is not None)


def bare_run(run_id="a1", repo="/shop", base="0" * 40):
    freeze(runs.folder(run_id), Config())
    return Run(run_id, Brief(str(repo), "A task", base, "main"), PLAN, LIMITS, 0, 0)


def changed_run(repo, base, *attempts, run_id="a1"):
    """Each attempt is the files to write on top of the one before, or a function that edits the folder."""
    make_repo(repo, base)
    run = bare_run(run_id, repo, git(repo, "rev-parse", "HEAD"))
    for files in attempts:
        add_attempt(run, repo, files)
    return run


def add_attempt(run, repo, files):
    vault = Vault(Repository.find(repo), runs.folder(run.id), run.brief.base)
    vault.open()
    tree = vault.take(commit(repo, (files(repo) or {}) if callable(files) else files))
    run.attempts.append(Attempt(len(run.attempts), tree, None, vault.changes(vault.base_tree, tree)))


def add_findings(run, *findings):
    reply = Reply(Outcome.ANSWERED, review=Review("fail", "LOW", list(findings)))
    run.calls.append(Call(len(run.calls), Role.REVIEW, "claude", 0, run.attempt.number, seat=0, reply=reply))


def add_step(run, title, output=b"", ok=True, **more):
    """With `ok=None` the step still runs. Returns its log."""
    name = f"step{len(run.spans)}"
    run.spans.append(Span(name, "gate", title, 1, None if ok is None else 3, ok, log=f"{name}.log", **more))
    log = runs.folder(run.id) / f"{name}.log"
    log.write_bytes(output.encode() if isinstance(output, str) else output)
    return log


class Stage(App):
    def __init__(self, pane):
        super().__init__()
        self.pane, self.requests = pane, []
        for palette in load_palettes(BUILT_IN)[0].values():
            self.register_theme(palette.for_widgets())
        self.theme = "dark"

    def compose(self):
        yield self.pane

    def on_diff_pane_comment_requested(self, event):
        self.requests.append(("comment", event.path, event.line, event.old_side))

    def on_diff_pane_edit_requested(self, event):
        self.requests.append(("edit", event.path, event.line))


class Person:
    def __init__(self, pilot):
        self.pilot, self.app, self.pane = pilot, pilot.app, pilot.app.pane

    @property
    def rows(self):
        return [row.text for row in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.rows)

    @property
    def cursor(self):
        """The row of the diff or log that has the cursor, with single spaces."""
        view = self.pane.view
        rows = (row.text for row in view.render_lines(view.size.region))
        return next((" ".join(row[1:-1].split()) for row in rows if row.startswith("▸")), "")

    def row(self, text):
        return next(row for row in reversed(self.rows) if text in row)

    def style_of(self, text):
        view = self.pane.view
        return next(part.style for row in view.render_lines(view.size.region) for part in row if text in part.text)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(lambda: all(worker.is_finished or worker.group == "watch" for worker in self.app.workers))
        await self.pilot.pause(0)
        await self.until(lambda: self.screen and not any(view.awaits_colours for view in self.app.query(DiffView)))

    async def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            await self.pilot.pause(0.01)
        raise AssertionError(self.screen)

    async def sees(self, text):
        await self.until(lambda: text in self.screen)


@asynccontextmanager
async def looking_at(pane, run=None, size=(140, 30)):
    async with Stage(pane).run_test(size=size) as pilot:
        person = Person(pilot)
        if run:
            pane.show(run)
        await person.settle()
        yield person
