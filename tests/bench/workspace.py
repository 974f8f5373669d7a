"""The git work of a whole run against `git worktree add`, and the diff of a large change against `git diff`."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.git.repository import Repository
from runner.git.vault import Vault
from tests.bench.genrepo import SHAPES, Shape, generate
from tests.support.repos import git


def seconds(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def open_vault(root, folder):
    repo = Repository.find(root)
    vault = Vault(repo, folder, repo.resolve())
    vault.open()
    return vault


def diff(vault, tree):
    vault.changed_files(vault.base_tree, tree)
    vault.patch(vault.base_tree, tree)


def whole_run(root, folder):
    vault = open_vault(root, folder)
    workspace, gates = folder / "workspace", folder / "gates"
    for checkout in (workspace, gates):
        vault.checkout(checkout, vault.base_tree)
        vault.keep_setup(checkout)
    vault.rewritten(gates, vault.base_tree)
    (workspace / "new.py").write_text("print('new')\n")
    tree = vault.snapshot(workspace).tree
    diff(vault, tree)
    vault.checkout(gates, tree)
    vault.rewritten(gates, tree)
    vault.checkout(folder / "seat", tree)
    vault.deliver(folder.name, tree, "Add a file", "Add a file")


def compare_run(scratch, files, repeats):
    root = scratch / f"repo{files}"
    generate(Shape(files, 150, 0), root)
    ours, peers = [], []
    for number in range(repeats):
        peers.append(seconds(git, root, "worktree", "add", "-q", "--detach", str(scratch / f"peer{files}-{number}")))
        ours.append(seconds(whole_run, root, scratch / f"run{files}-{number}"))
    return min(ours), min(peers)


def compare_diff(scratch):
    root = scratch / "large"
    generate(SHAPES["large"], root)
    vault = open_vault(root, scratch / "diff")
    tree = vault.take(vault.repo.commit_uncommitted())
    return seconds(diff, vault, tree), seconds(git, root, "diff")


def show(work, ours, peer, target="", met=None):
    verdict = "" if met is None else f"{target}: {'met' if met else 'NOT met'}"
    print(f"{work:<40}{ours:8.3f} s{peer:8.3f} s{ours / peer:7.1f}x  {verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also 100,000 files")
    huge = parser.parse_args().huge
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        ours, peer = compare_run(scratch, 20, repeats=5)
        show("Git work of a run, 20 files", ours, peer, "within 0.25 s", ours <= 0.25)
        ours, peer = compare_run(scratch, 10_000, repeats=3)
        show("Git work of a run, 10,000 files", ours, peer, "within 8x", ours <= 8 * peer)
        if huge:
            show("Git work of a run, 100,000 files", *compare_run(scratch, 100_000, repeats=1))
        show("Patch and edits of a 100,000-line diff", *compare_diff(scratch))


if __name__ == "__main__":
    main()
