"""The screen's speed beside delta, lazygit, lnav and toolong: `python -m tests.bench.screen [WORK]...`

Each program runs in a 160x50 pty, in turns with its peers. A figure is the median of nine.
"""

import json
import os
import shutil
import statistics
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from runner.api import decide, runs, start
from runner.config.files import state_home
from runner.model.plan import Order
from runner.store.runs import open_store
from tests.bench.genrepo import FIRST, LAST, SHAPES, generate
from tests.bench.ptydrive import Session
from tests.bench.rows import row, scratch_home
from tests.support.repos import make_repo
from tests.support.waiting import wait_for

ROUNDS = 9
TUI = Path(sys.executable).with_name("aivp-tui")
TITLE = "QTITLEQ"
EMPTY_APP = f"""
from textual.app import App
from textual.widgets import Static
type("Empty", (App,), {{"compose": lambda self: [Static("{TITLE}")]}})().run()
"""
WAITING = f"echo {FIRST} >&2; sleep 600"
FLOODING = "while :; do seq -f 'compiling module %g of the project, with warnings' 100 >&2; sleep 0.05; done"


def configuration(writer="true"):
    verdict = json.dumps({"verdict": "pass", "risk": "low"})
    return f"""
        agents.writer = {{ command = {json.dumps(["sh", "-c", writer])} }}
        agents.reader = {{ command = {json.dumps(["echo", verdict])} }}
        roles = {{ generator = "writer", reviewer = "reader", judge = "reader" }}
        budget = {{ concurrent_runs = 4 }}
    """


def rested(repo, order):
    *_, run = runs.follow(start.start(order, repo).id)
    return run


@contextmanager
def writing(repo):
    """A live run, and the log of its writer."""
    run_id = start.start(Order(TITLE), repo).id
    try:
        span = wait_for(lambda: next((span for span in runs.get(run_id).spans if span.kind == "call"), None))
        log = runs.folder(run_id) / span.log
        wait_for(lambda: log.exists() and log.stat().st_size)
        yield run_id, log
    finally:
        decide.cancel(run_id)


def log_lines(count, last):
    line = "2026-01-05 10:{:02}:{:02}.000 INFO worker.pool request {:09} answered with status 200 in 12 milliseconds\n"
    return "".join(line.format(n * 60 // count, n * 3600 // count % 60, n) for n in range(count)) + last + "\n"


def launch(argv, cwd, *steps):
    """Seconds and megabytes until the last step's text is drawn. A step is the keys to type and the text to await."""
    with Session(argv, cwd) as session:
        for keys, text in steps:
            session.send(keys)
            seconds = session.expect(text)
        return seconds, session.peak_megabytes()


def in_turns(contenders):
    """The medians of what each one measures, by name. A name other than ours is a program that must be on PATH."""
    for name in [name for name in contenders if name not in ("AIVP", "empty app") and not shutil.which(name)]:
        print(f"{name} is not on PATH, so it is left out")
        del contenders[name]
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(ROUNDS)]
    return {name: [*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))] for name in contenders}


def report(work, figures, targets, megabytes=None):
    """`targets` says how many times as fast as each peer AIVP must be."""
    seconds, memory = figures.pop("AIVP")
    for peer, (peer_seconds, _) in figures.items():
        ratio, target = peer_seconds / seconds, targets.get(peer)
        times = f"AIVP {seconds:.3f} s, {peer} {peer_seconds:.3f} s, {ratio:.2f}x"
        row(work, times, f"at least {target or 0:.2g}x", None if target is None else ratio >= target)
    if megabytes:
        others = "".join(f", {peer} {used:.0f} MB" for peer, (_, used) in figures.items())
        row(f"{work}: memory", f"AIVP {memory:.0f} MB{others}", f"at most {megabytes} MB", memory <= megabytes)
    if not figures:
        row(work, f"AIVP {seconds:.3f} s")


def first_screen(folder):
    repo = make_repo(folder, {"aivp.toml": configuration("echo new > new.txt")})
    run = rested(repo, Order(TITLE))
    rejected = decide.reject(rested(repo, Order("An older run")).id)
    with open_store(state_home()).transaction() as transaction:
        for number in range(10_000):
            transaction.save(replace(rejected, id=f"z{number:05}"), [])
    contenders = {
        "AIVP": partial(launch, [TUI], repo, ("", run.brief.title)),
        "empty app": partial(launch, [sys.executable, "-c", EMPTY_APP], repo, ("", TITLE)),
    }
    report("First screen, 10,000 runs stored", in_turns(contenders), {"empty app": 1 / 1.5})


def end_of_diff(work, shape, targets, folder, megabytes=None):
    repo = generate(SHAPES[shape], folder, {"aivp.toml": configuration()})
    run_id = rested(repo, Order(TITLE, verify=True, fix=False)).id
    settings = folder.with_suffix(".yml")
    settings.write_text("disableStartupPopups: true\nupdate: {method: never}\ngit: {autoFetch: false}\n")
    contenders = {
        "AIVP": partial(launch, [TUI, run_id], repo, ("", TITLE), ("dG", LAST)),
        "delta": partial(launch, ["git", "-c", "core.pager=delta", "diff"], repo, ("", FIRST), ("G", LAST)),
        "lazygit": partial(launch, ["lazygit", "-ucf", settings], repo, ("", FIRST), ("0>", LAST)),
    }
    report(work, in_turns(contenders), targets, megabytes)


def end_of_log(folder):
    repo = make_repo(folder, {"aivp.toml": configuration(WAITING)})
    with writing(repo) as (run_id, log):
        log.write_text(log_lines(1_000_000, LAST))
        contenders = {
            "AIVP": partial(launch, [TUI, run_id], repo, ("", TITLE), ("l", LAST)),
            "lnav": partial(launch, ["lnav", log], repo, ("", LAST)),
            "tl": partial(launch, ["tl", log], repo, ("", LAST)),
        }
        report("End of a 100 MB log", in_turns(contenders), {"lnav": 1, "tl": 2}, megabytes=100)


def appended(folder):
    repo = make_repo(folder, {"aivp.toml": configuration(WAITING)})
    more = log_lines(200_000, LAST).encode()

    def catch_up(argv, keys):
        log.write_text(log_lines(10, FIRST))
        with Session(argv, repo) as session:
            if keys:
                session.expect(TITLE)
                session.send(keys)
            session.expect(FIRST)
            session.drain(1 + time.time() % 0.5)  # so that nobody's polling is in step with the append
            began = time.perf_counter()
            with log.open("ab") as file:
                file.write(more)
            return session.expect(LAST, since=began), session.peak_megabytes()

    with writing(repo) as (run_id, log):
        contenders = {"AIVP": partial(catch_up, [TUI, run_id], "l"), "lnav": partial(catch_up, ["lnav", log], "")}
        report("200,000 lines appended", in_turns(contenders), {"lnav": 2})


def key_to_screen(folder):
    repo = make_repo(folder, {"aivp.toml": configuration(FLOODING)})
    with writing(repo), writing(repo), writing(repo), writing(repo) as (run_id, _), Session([TUI, run_id], repo) as tui:
        tui.expect(TITLE)
        tui.expect("Following", since=tui.send("l"))
        waits = []
        for number in range(200):
            tui.drain(0.05 + number % 7 / 100)
            waits.append(tui.expect("Following" if number % 2 else "Paused", since=tui.send(" ")))
    slowest = statistics.quantiles(waits, n=20)[-1] * 1000
    row("Key to screen, while four runs flood their logs", f"95% within {slowest:.0f} ms", "50 ms", slowest <= 50)
    with Session([TUI, run_id], repo) as tui:
        tui.expect(TITLE)
        tui.expect("compiling", since=tui.send("l"))
        tui.drain(2)
        before = tui.cpu_seconds()
        tui.drain(10)
        share = (tui.cpu_seconds() - before) / 10
    row("Idle, on the Logs tab", f"{share:.2%} of a core", "under 1%", share < 0.01)


def every_screen(folder):
    """The first opening of each, which also imports it."""
    screens = {
        "d": "Whole",
        "l": "verdict",
        "v": "vote",
        "t": "Waiting",
        "a": "Approve",
        "n": "specs",
        "?": "pick_first",
        "S": "unaided",
        "\x10": "Search",
    }
    for shape in ("small", "large"):
        repo = generate(SHAPES[shape], folder / shape, {"aivp.toml": configuration()})
        run_id = rested(repo, Order(TITLE, verify=True, fix=False)).id

        def opening(key, run_id=run_id, repo=repo):
            with Session([TUI, run_id], repo) as tui:
                tui.expect(TITLE)
                tui.drain(0.5)
                return tui.expect(screens[key], timeout=10, since=tui.send(key))

        times = {ascii(key)[1:-1]: statistics.median(opening(key) for _ in range(3)) * 1000 for key in screens}
        row(f"Opening each screen, {shape} change", ", ".join(f"{key} {ms:.0f}" for key, ms in times.items()) + " ms")


WORKS = {
    "first": first_screen,
    "medium": partial(end_of_diff, "End of a 10,000-line diff", "medium", {"delta": 2}),
    "large": partial(end_of_diff, "End of a 100,000-line diff", "large", {"delta": 5, "lazygit": 5}, megabytes=100),
    "onefile": partial(end_of_diff, "One new file of 50,000 lines", "onefile", {"delta": 2, "lazygit": 2}),
    "log": end_of_log,
    "appended": appended,
    "keys": key_to_screen,
    "screens": every_screen,
}


def main():
    if unknown := set(sys.argv[1:]) - set(WORKS):
        sys.exit(f"There is no work {', '.join(unknown)}. Choose from {', '.join(WORKS)}.")
    for name in ("PYTHONDONTWRITEBYTECODE", "NO_COLOR", "GIT_PAGER", "PAGER", "LESS"):
        os.environ.pop(name, None)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        del os.environ[name]
    for name in sys.argv[1:] or WORKS:
        with scratch_home() as home:
            os.environ["HOME"] = str(home)  # for the peers' settings and caches
            WORKS[name](home / "shop")


if __name__ == "__main__":
    main()
