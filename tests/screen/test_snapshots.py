"""Each main screen as a picture, and each card as text, at two sizes. `pytest --snapshot-update` redraws them."""

import pytest

from runner.api import runs
from runner.model.run import Reason
from tests.screen import stored
from tests.screen.person import Person, screen
from tests.support.repos import make_repo, write
from tui.app import AivpApp
from tui.viewers.diff_view import DiffView

sizes = pytest.mark.parametrize("size", [(80, 24), (130, 40)], ids=["small", "large"])
SETTINGS = """
agents = { writer.command = ["true"], reader.command = ["true"] }
roles = { generator = "writer", reviewer = "reader" }
gates.tests.run = "true"
"""
PATCH = """\
diff --git a/auth/policy.py b/auth/policy.py
--- a/auth/policy.py
+++ b/auth/policy.py
@@ -3,3 +3,3 @@
 def may_administer(role):
-    return role in {"admin"}
+    return role in {"admin", "superadmin"}
 # Guests are handled by the gateway.
diff --git a/tests/test_auth.py b/tests/test_auth.py
--- a/tests/test_auth.py
+++ b/tests/test_auth.py
@@ -8,0 +9,2 @@
+def test_superadmin():
+    assert may_administer("superadmin")
"""
LOG = "$ cat docs/contract.md\nThe task and the contract \x1b[31mcontradict\x1b[0m each other.\n"
SCREENS = {
    "conflict": ("c0f1", [], "authoritative"),
    "risk": ("a110", [], "Approve all"),
    "approve": ("a110", ["a"], '"superadmin"'),
    "diff": ("a110", ["d"], '"superadmin"'),
    "logs": ("c0f1", ["l"], "contradict"),
    "retry": ("9a1d", ["r"], "Grant this retry?"),
    "review": ("9a1d", ["v"], "Attempt 1"),
    "timeline": ("4000", ["t"], "of work"),
    "new_run": ("d00e", ["n", *"Hi"], "2 fixes"),
    "stats": ("d00e", ["S"], "finished unaided"),
    "help": ("d00e", ["?"], "Write a ruling"),
}


@sizes
@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, recorded, tmp_path, monkeypatch, name, size):
    ref, keys, words = SCREENS[name]
    write(recorded, {"aivp.toml": SETTINGS, "notes.txt": ""})
    write(runs.folder("c0f1c7"), {"logs/call-4.log": LOG})
    write(tmp_path, {"patch": PATCH})
    monkeypatch.setattr(runs, "diff", lambda run, *_: runs.Diff(tmp_path / "patch", run.files))

    async def arrive(pilot):
        person = Person(pilot)
        await person.press(*keys)
        await person.sees(words)
        await person.waits_for(lambda: not person.app.board.errands.progress)
        await person.waits_for(lambda: not any(view.awaits_colours for view in person.app.screen.query(DiffView)))

    assert snap_compare(AivpApp(recorded, ref), terminal_size=size, run_before=arrive)


@sizes
async def test_cards(snapshot, recorded, size):
    asked = set()
    async with screen(recorded, size=size) as person:
        for _ in stored.STORIES:
            detail = person.app.board.detail
            asked.update(detail.run.reasons)
            above_the_fold = [detail.sheet.render_line(y).text.rstrip() for y in range(detail.sheet.size.height)]
            assert "\n".join(above_the_fold) == snapshot(name=detail.run.brief.title)
            await person.press("j")
    assert asked == set(Reason)


@sizes
def test_welcome(snap_compare, tmp_path, size):
    assert snap_compare(AivpApp(make_repo(tmp_path / "shop", {})), terminal_size=size)
