"""When `[workspace] setup` runs, and what survives it."""

import asyncio
import shutil

import pytest

from runner.model.errors import AivpError
from tests.support.waiting import wait_for

SETTINGS = """
    workspace.setup = ["mkdir -p deps && xargs -I{} touch deps/{} < requirements.txt"]
    gates.tests.run = "test -e deps/left"
"""
FILES = {"requirements.txt": "left\n", ".gitignore": "deps\n"}


def test_set_up_runs_again_only_for_another_manifest_and_from_nothing(yard):
    place = yard(SETTINGS, FILES)
    place.base()
    place.restart()
    assert place.change({"a.txt": "two\n"})["tests"].status == "passed"
    assert place.spans.count("setup") == 1
    assert place.change({"requirements.txt": "right\n"})["tests"].status == "failed"
    assert place.spans.count("setup") == 2


def test_a_deleted_checkout_is_set_up_again(yard):
    place = yard(SETTINGS, FILES)
    place.base()
    shutil.rmtree(place.folder / "gates")
    assert place.change({"a.txt": "two\n"})["tests"].status == "passed"


def test_a_deleted_workspace_is_set_up_again(yard):
    place = yard(SETTINGS, FILES)
    workspace, tree = place.folder / "workspace", place.vault.base_tree
    for _ in range(2):
        place.vault.checkout(workspace, tree)
        asyncio.run(place.keeper.set_up(workspace, tree, "agent"))
        assert (workspace / "deps/left").exists()
        shutil.rmtree(workspace)


def test_what_a_gate_does_to_set_ups_outputs_does_not_reach_the_next_round(yard):
    place = yard(
        'workspace.setup = ["mkdir deps; echo 1 > deps/lib"]\ngates.tests.run = "grep 1 deps/lib && echo 2 > deps/lib"'
    )
    assert place.base()["tests"].status == "passed"
    assert place.change({"a.txt": "two\n"})["tests"].status == "passed"


def test_a_lock_file_that_set_up_touches_is_no_rewrite(yard):
    place = yard('workspace.setup = ["echo x >> uv.lock"]\ngates.a.run = "true"\ngates.b.run = "true"', {"uv.lock": ""})
    place.base()
    assert sorted(place.spans) == ["a", "b", "setup"]


async def test_set_up_that_was_stopped_midway_is_not_done(yard, tmp_path):
    go = tmp_path / "go"
    place = yard(f"""
        workspace.setup = ["touch begun; until test -e {go}; do sleep 0.01; done; touch ready"]
        gates.tests.run = "test -e ready"
        sandbox.read = ["{tmp_path}"]
    """)
    first = asyncio.create_task(place.keeper.round(place.vault.base_tree, None))
    await asyncio.to_thread(wait_for, (place.folder / "gates/begun").exists)
    first.cancel()
    await asyncio.wait([first])
    go.touch()
    place.restart()
    assert [result.status for result in await place.keeper.round(place.vault.base_tree, None)] == ["passed"]


def test_failing_set_up_stops_the_base(yard):
    with pytest.raises(AivpError, match=r"error: no index.*\[workspace\] setup"):
        yard('workspace.setup = ["echo error: no index; echo bye; false"]\ngates.tests.run = "true"').base()


def test_set_up_that_a_change_breaks_is_a_failure_of_the_change(yard):
    place = yard(SETTINGS, FILES)
    place.base()
    results = place.change({"requirements.txt": "no/such\n"})
    assert (results["setup"].status, results["tests"].status) == ("failed", "skipped")
    assert place.change({"a.txt": "two\n"})["tests"].status == "passed"


def test_a_repro_finds_the_tools_that_set_up_installed(yard):
    place = yard('workspace.setup = ["mkdir -p .venv/bin; ln -s $(which grep) .venv/bin/look"]')
    assert asyncio.run(place.keeper.repro(place.vault.base_tree, "look two a.txt")) is True
