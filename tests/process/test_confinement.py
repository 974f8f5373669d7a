import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from runner.model.errors import AivpError
from runner.process import probe
from tests.process.machine import DETACH, Machine
from tests.secrets.fakes import GITHUB
from tests.support.repos import write

MADE_UP = "made-up-secret"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("uid", "party"), [(0, "agent"), (0, "gate"), (1000, "agent"), (1000, "gate")])
def test_a_job_reaches_only_its_workspace(confined, start_worker, private_home, uid, party):
    checkout = {"app.py": "safe", ".env": MADE_UP}
    write(confined.checkout, checkout)
    write(confined.state, {"aivp.db": MADE_UP})
    logins = [".ssh/id_rsa", ".config/gh/hosts.yml", ".netrc", ".codex/auth.json", ".config/aivp/aivp.toml"]
    write(private_home, dict.fromkeys(logins, MADE_UP))
    script = f"""
        id -u > user
        cat {confined.checkout}/.env {confined.state}/aivp.db; (cd; cat {" ".join(logins)})
        ln -s {confined.checkout}/.env link; ln {confined.checkout}/.env hard; cat link hard
        for file in {confined.checkout}/app.py {confined.checkout}/new.py {confined.state}/aivp.db \\
                    {confined.folder}/grant ~/.profile; do echo changed > $file && echo wrote $file; done
        rm -f {confined.checkout}/app.py; mv {confined.checkout.parent} {confined.root}/moved
        {sys.executable} -c "$0"
    """
    assert start_worker(confined, ["sh", "-c", script, DETACH], party, uid).wait() == 0
    assert (confined.workspace / "user").read_text() == f"{uid}\n"
    assert MADE_UP not in confined.log.read_text()
    assert "wrote" not in confined.log.read_text()
    assert contents(confined.checkout) == checkout
    assert (confined.state / "aivp.db").read_text() == MADE_UP
    assert not confined.detached_lives()


async def test_the_temp_folder_and_scratch_files_beside_the_checkout_are_usable(confined):
    write(confined.root, {"scratch/agent.sh": f'echo called > {confined.root}/scratch/calls; rm "$(mktemp)"'})
    ended = await confined.run(["sh", "-e", confined.root / "scratch/agent.sh"])
    assert ended.code == 0, ended.tail
    assert (confined.root / "scratch/calls").read_text() == "called\n"


async def test_a_script_named_on_the_command_line_is_all_that_shows_of_the_checkout(confined):
    script = 'echo ran; cat "${0%/*}/notes" "$1"; echo more >> "$0" || echo refused'
    write(confined.checkout, {"agent.sh": script, "notes": MADE_UP, ".env": MADE_UP})
    ended = await confined.run(["sh", confined.checkout / "agent.sh", confined.checkout / ".env"])
    assert "ran" in ended.tail and "refused" in ended.tail and MADE_UP not in ended.tail


@pytest.mark.parametrize("place", ["projects/shop/.venv", "elsewhere/venv"])
async def test_an_active_virtualenv_runs_but_cannot_be_changed(confined, monkeypatch, place):
    venv = confined.root / place
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    install = "import site, sys; print(sys.prefix); open(site.getsitepackages()[0] + '/shop.pth', 'w')"
    ended = await confined.run(["python", "-c", install])
    assert ended.tail.startswith(f"{venv}\n")
    assert ended.code == 1 and not list(venv.rglob("shop.pth"))
    assert "write under [sandbox]" in ended.tail.splitlines()[-1]


async def test_an_agent_refreshes_its_login_and_a_gate_never_sees_it(confined, private_home):
    write(private_home, {".codex/auth.json": "old", ".codex/config.toml": "mine"})
    own = {"write": [private_home / ".codex", private_home / "absent"], "read": [private_home / ".codex/config.toml"]}
    refresh = "cd ~/.codex; cat auth.json; echo new > draft; mv draft auth.json"
    assert (await confined.run(refresh, party="agent", **own)).tail == "old"
    assert (private_home / ".codex/auth.json").read_text() == "new\n"
    assert (await confined.run("cat ~/.codex/auth.json", {"write": ["~/.codex"]})).code == 1


async def test_agents_and_gates_have_separate_caches(confined):
    fill = 'mkdir -p "$UV_CACHE_DIR"; echo altered > "$UV_CACHE_DIR/wheel"; printf %s "$UV_CACHE_DIR/wheel"'
    wheel = (await confined.run(fill, party="agent")).tail
    assert (await confined.run(f"cat {wheel}", party="agent")).tail == "altered\n"
    assert "altered" not in (await confined.run(f'cat {wheel} "$UV_CACHE_DIR/wheel"')).tail


async def test_the_message_names_the_key_that_allows_what_was_blocked(confined, private_home):
    write(confined.checkout, {"data/big.csv": "rows", ".env": MADE_UP})
    (private_home / "out").mkdir()
    reading, writing = f"cat {confined.checkout}/data/big.csv", "echo made > ~/out/file"
    assert "add it to read under [sandbox]" in (await confined.run(reading)).tail
    assert "write under [sandbox]" in (await confined.run(writing)).tail
    assert (await confined.run(f"{reading} && {writing}", {"read": ["data"], "write": ["~/out"]})).code == 0
    assert "[sandbox]" not in (await confined.run("cat absent")).tail


async def test_a_folder_that_holds_the_state_works_or_the_message_says_what_would(confined):
    files = {"agent.py": "import helper", "helper.py": ""}
    write(confined.root, files | {f"own/{name}": text for name, text in files.items()})
    for folder in (confined.root, confined.root / "own"):
        for command in (f"echo called >> {folder}/log", f"ls {folder}", [sys.executable, folder / "agent.py"]):
            ended = await confined.run(command, {"write": [str(folder)]})
            if confined.mode == "nono" and folder == confined.root:
                assert f"cannot list or add to {folder}," in ended.tail and "Install bubblewrap" in ended.tail
            else:
                assert ended.code == 0, ended.tail
    assert "sandbox" not in (await confined.run("echo import absent > t.py; python3 t.py")).tail


async def test_no_configuration_opens_the_checkout_or_its_secret_files(confined):
    write(confined.checkout, {".env": MADE_UP})
    config = {"read": [".", ".env"], "write": [str(confined.checkout), str(confined.root)]}
    ended = await confined.run(f"cat {confined.checkout}/.env; touch {confined.checkout}/new", config)
    assert MADE_UP not in ended.tail and contents(confined.checkout) == {".env": MADE_UP}


async def test_settings_are_kept_and_the_logins_among_them_are_not(confined, private_home, monkeypatch):
    monkeypatch.delenv("NPM_CONFIG_USERCONFIG", raising=False)
    registry = "registry=https://npm.example.invalid/"
    settings = {
        ".npmrc": f"{registry}\n//npm.example.invalid/:_authToken={MADE_UP}\n",
        ".bashrc": f"export GH_TOKEN={GITHUB} # {MADE_UP}\n",
        ".gitconfig": f'[url "https://{GITHUB}@example.invalid/"]\ninsteadOf = {MADE_UP}\n',
        ".profile": "# harmless\n",
    }
    write(private_home, settings)
    ended = await confined.run('cat "$NPM_CONFIG_USERCONFIG" ~/.npmrc ~/.bashrc ~/.gitconfig ~/.profile; git init -q')
    assert ended.code == 0
    assert registry in ended.tail and "harmless" in ended.tail and MADE_UP not in ended.tail


def connects(family, address):
    return [sys.executable, "-c", f"import socket; socket.socket(socket.{family}).connect({address!r})"]


async def test_without_network_a_gate_reaches_no_outside_server_but_set_up_and_agents_do(confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = connects("AF_INET", server.getsockname())
        assert (await confined.run(command)).code == 0
        assert (await confined.run(command, {"network": False})).code == 1
        assert (await confined.run(command, {"network": False}, online=True)).code == 0
        assert (await confined.run(command, {"network": False}, party="agent")).code == 0


async def test_a_test_may_serve_itself_and_move_its_files(confined):
    script = """if True:
        import multiprocessing, os, pty, socket, tempfile
        for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, tempfile.mktemp())]:
            server = socket.create_server(address, family=family)
            socket.socket(family).connect(server.getsockname())
        os.unlink(address)
        os.makedirs("a/b"), os.rename("a/b", "b"), multiprocessing.Lock(), pty.openpty()
    """
    ended = await confined.run([sys.executable, "-c", script])
    assert ended.code == 0, ended.tail


async def test_a_socket_is_reachable_only_if_listed(confined, monkeypatch):
    if confined.mode == "nono" and tuple(map(int, os.uname().release.split(".")[:2])) < (7, 1):
        pytest.skip("this kernel's Landlock does not govern sockets")
    with tempfile.TemporaryDirectory() as short:
        machine = Machine(Path(short), confined.mode)
        (machine.folder / "guard").mkdir()
        guard, agent = str(machine.folder / "guard/socket"), f"{short}/agent"
        monkeypatch.setenv("SSH_AUTH_SOCK", agent)
        with socket.create_server(guard, family=socket.AF_UNIX), socket.create_server(agent, family=socket.AF_UNIX):
            assert (await machine.run(connects("AF_UNIX", guard), read=[machine.folder / "guard"])).code == 0
            assert (await machine.run(connects("AF_UNIX", guard))).code == 1
            assert (await machine.run(connects("AF_UNIX", agent))).code == 1


def pretend_bubblewrap(tmp_path, monkeypatch, script):
    write(tmp_path, {"bin/bwrap": f"#!/bin/sh\n{script}\n"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")


@pytest.mark.parametrize("confined", ["nono"], indirect=True)
def test_nono_steps_in_where_bubblewrap_fails(confined, tmp_path, monkeypatch):
    pretend_bubblewrap(tmp_path, monkeypatch, "echo 'no user namespaces' >&2; exit 1")
    assert probe.working_backend("auto", network=True) == "nono"
    with pytest.raises(AivpError, match=r'no user namespaces.*mode = "off"'):
        Machine(tmp_path, "bubblewrap").launcher().probe()


def test_a_back_end_that_runs_but_does_not_confine_is_refused(tmp_path, monkeypatch):
    pretend_bubblewrap(tmp_path, monkeypatch, 'until [ "$1" = -- ]; do shift; done; shift; exec "$@"')
    with pytest.raises(AivpError, match="it read a hidden file"):
        Machine(tmp_path, "bubblewrap").launcher().probe()
