"""`aivp guard check` and `aivp guard hook`, as real processes."""

import json
import os
import subprocess
import sys

import pytest

from runner.config.files import user_file
from runner.guard.hook import decide
from runner.guard.project import project_at
from tests.support.repos import write


@pytest.fixture
def decided(repo, tool_call):
    return lambda tool, **given: decide(tool_call(tool, **given).encode(), repo, project_at)[1].tier


def patch(*headers):
    return "\n".join(["*** Begin Patch", *headers, "+gh pr merge 7", "*** End Patch"])


def test_check_prints_the_tier_first(aivp):
    assert aivp("guard", "check", "git commit -m 'Never gh pr merge'").stdout == "allow\n"
    assert aivp("guard", "check", "git push").stdout.split()[0] == "ask"
    assert aivp("guard", "check", "gh api -X PUT repos/a/b/pulls/7/merge").stdout.split()[0] == "block"
    assert aivp("guard", "check", "sh", "-c", "npm publish").stdout.split()[0] == "block"


def test_the_hook_is_silent_on_allow_and_exits_2_on_a_denial(aivp, tool_call):
    allowed = aivp("guard", "hook", stdin=tool_call("Bash", command="ls"))
    assert (allowed.returncode, allowed.stdout, allowed.stderr) == (0, "", "")
    denied = aivp("guard", "hook", stdin=tool_call("Bash", command="gh pr merge --auto"))
    assert denied.returncode == 2
    assert "merges a pull request" in denied.stderr
    assert "A person merges it" in denied.stderr


def test_ask_is_a_denial_unless_the_agent_can_ask(aivp, tool_call):
    push = tool_call("Bash", command="git push")
    assert aivp("guard", "hook", stdin=push).returncode == 2
    answer = json.loads(aivp("guard", "hook", "--can-ask", stdin=push).stdout)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize("fields", [{"turn_id": "1"}, {"permission_mode": "bypassPermissions"}])
def test_ask_is_a_denial_where_no_prompt_would_appear(fields, aivp, tool_call):
    push = json.loads(tool_call("Bash", command="git push")) | fields
    assert aivp("guard", "hook", "--can-ask", stdin=json.dumps(push)).returncode == 2


def test_a_denial_that_nobody_reads_still_exits_2(tool_call):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-I", "-m", "runner.cli.entry", "guard", "hook", "--can-ask"]
    push = tool_call("Bash", command="git push").encode()
    assert subprocess.run(command, input=push, stdout=writer, stderr=writer).returncode == 2
    os.close(writer)


def test_an_empty_git_folder_does_not_hide_the_project_around_it(repo):
    write(repo, {"aivp.toml": '[guard]\nblock = ["make ship"]\n'})
    (repo / "src/.git").mkdir()
    assert project_at(str(repo / "src")).block == ["make ship"]


@pytest.mark.parametrize(
    "call",
    [
        "",
        "not json",
        "[]",
        "{}",
        '{"tool_name": "Bash", "tool_input": {}}',
        '{"tool_name": "Bash", "tool_input": {"command": 7}}',
        '{"tool_name": "Bash", "tool_input": {"command": null}}',
        '{"tool_name": "Write", "tool_input": {"content": ""}}',
        '{"tool_name": "", "tool_input": {"command": "ls"}}',
        '{"tool_name": 7, "tool_input": {}}',
    ],
)
def test_bad_input_is_denied_with_a_reason(call, aivp):
    denied = aivp("guard", "hook", stdin=call)
    assert denied.returncode == 2
    assert "could not judge" in denied.stderr


def test_edits_are_judged_by_where_they_land(decided, repo, private_home):
    assert decided("Write", file_path=str(repo / "new/a.sh"), content="gh pr merge 7") == "allow"
    assert decided("Edit", file_path="/etc/hosts") == "ask"
    assert decided("Edit", file_path=str(repo / "aivp.toml")) == "ask"
    assert decided("Write", file_path=str(private_home / ".claude/plans/a.md")) == "allow"
    assert decided("Write", file_path="~/.claude/settings.json") == "block"
    assert decided("apply_patch", command=patch("*** Update File: src/app.py")) == "allow"
    assert decided("apply_patch", command=patch("*** Update File: src/app.py", "*** Move to: ../app.py")) == "ask"
    assert decided("apply_patch", command=patch(f"*** Add File: {private_home}/aivp/grant")) == "block"


def test_other_tools(decided):
    assert decided("StructuredOutput", verdict="pass", command="gh pr merge") == "allow"
    assert decided("Read", file_path="/etc/hosts") == "allow"
    assert decided("shell", command=["bash", "-lc", "npm publish"]) == "block"
    assert decided("mcp__github__merge_pull_request", pullNumber=7) == "block"


def test_patterns_of_the_user_and_the_repository_add_up(repo, decided):
    write(user_file().parent, {"aivp.toml": '[guard]\nblock = ["shopctl wipe"]\n'})
    write(repo, {"aivp.toml": '\ufeff[guard]\r\nblock = ["make ship"]\r\npaid = ["make eval"]\r\n'})
    commands = ["shopctl wipe", "make ship", "make eval", "make"]
    assert [decided("Bash", command=command) for command in commands] == ["block", "block", "ask", "allow"]


@pytest.mark.parametrize(
    "text", ["[guard", '[guard]\nblock = "x"', '[guard]\nblok = ["x"]', '[gaurd]\nblock = ["x"]', 'paid = ["x"]']
)
def test_a_broken_configuration_denies_and_is_named(text, repo, aivp, tool_call):
    write(repo, {"aivp.toml": text})
    hook, check = aivp("guard", "hook", stdin=tool_call("Bash", command="ls")), aivp("guard", "check", "ls")
    assert (hook.returncode, check.returncode, check.stdout) == (2, 1, "")
    assert "aivp.toml" in hook.stderr
    assert "aivp.toml" in check.stderr
