"""How often the rules say HIGH of work that people merged.

    python -m tests.bench.history PATH --gate "npm test"

Judges each of a repository's last source commits against its parent, and prints every hit for reading.
"""

import argparse
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.risk import Risk
from runner.policy import rules
from runner.policy.rules.languages import language_of

TARGET = 0.05


def source_commits(path):
    """Newest first: commits with one parent that change a file in a language that the rules know."""
    command = ["git", "log", "--min-parents=1", "--max-parents=1", "--name-only", "--format=%x00%H %P %s"]
    log = subprocess.run(command, cwd=path, check=True, capture_output=True, text=True, errors="replace").stdout
    for entry in log.split("\0")[1:]:
        heading, *names = entry.split("\n")
        if any(map(language_of, names)):
            yield heading.split(" ", 2)


def judged(vault, parent, commit, gates):
    old, new = vault.take(parent), vault.take(commit)
    context = rules.Context(commands=gates, read_base=lambda path: (vault.read(old, path) or b"").decode())
    warnings = rules.check(vault.changed_files(old, new), context)
    return [each for each in warnings if each.rule != "risky_path"]


def main():
    parser = argparse.ArgumentParser(description="Measure the rules on a repository's history.")
    parser.add_argument("path", type=Path)
    parser.add_argument("--gate", action="append", default=[], help="a command that the project's gates would run")
    parser.add_argument("--commits", type=int, default=150)
    args = parser.parse_args()
    commits = list(islice(source_commits(args.path), args.commits))
    hits = retired = 0
    with tempfile.TemporaryDirectory() as folder:
        vault = Vault(Repository.find(args.path), Path(folder), commits[0][0])
        vault.open()
        for commit, parent, subject in commits:
            found = judged(vault, parent, commit, args.gate)
            warnings = [each for each in found if each.level is Risk.HIGH]
            retired += not warnings and any(each.rule == "retired_tests" for each in found)
            if warnings:
                hits += 1
                print(commit[:10], subject)
                for each in warnings:
                    print(f"    {each.rule} {each.path}:{each.line or each.old_line or 1} {each.message}")
    share = hits / len(commits)
    verdict = "met" if share <= TARGET else "NOT met"
    print(f"HIGH for {hits} of {len(commits)} commits up to {commits[0][0][:10]}: {share:.1%}; {TARGET:.0%} {verdict}")
    print(f"{retired} more retire tests with their code, which is HIGH where a gate's count of tests falls")


if __name__ == "__main__":
    main()
