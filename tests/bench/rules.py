"""How long the rules take: on a large diff, on hostile text, and on first use.

python -m tests.bench.rules
"""

import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.change import ChangedFile, Edit, FileChange
from runner.policy import rules
from tests.bench import genrepo
from tests.rules.judging import Bench
from tests.rules.ordinary import ORDINARY

# The worker has loaded the data types and the masker long before it asks the rules.
FIRST_USE = """
import pickle, sys, time
import runner.model.change, runner.model.verdict, runner.secrets.masking
files = pickle.load(sys.stdin.buffer)
start = time.process_time()
from runner.policy import rules
rules.check(files, rules.Context(specs=["docs/**"], commands=["python -m pytest -q"]))
print(time.process_time() - start)
"""
HOSTILE = [
    *("a", " ", "(", "{", '"', "'\\", "/*", "(/", "@a\n", "\n", "a.", "1,", "if x {\n", "assert ", "expect(", "it("),
    *("# rest of ", "def test_a():\n assert a\n", "it('a', () => {})\n", "test.stack ", "for a ", "x = ", "<plugin>"),
]
PATHS = ["a.py", "test_a.py", "a.test.js", "a_test.go", "a.rs", "ATest.java", "a_spec.rb", "Makefile", "package.json"]


def seconds(files):
    start = time.process_time()
    rules.check(files, rules.Context(commands=["make test"], gate_failures=["make test\nfailed"]))
    return time.process_time() - start


def generated(shape, folder):
    genrepo.generate(genrepo.SHAPES[shape], folder / shape)
    repository = Repository.find(folder / shape)
    vault = Vault(repository, folder / f"{shape}-run", repository.resolve())
    vault.open()
    return vault.changed_files(vault.base_tree, vault.take(repository.commit_uncommitted()))


def hostile(path, piece, size):
    before, after = f"#[test]\n{piece * (size // len(piece))}", f"#[test]\n{piece * (size // len(piece) - 1)}b"
    edit = Edit(range(before.count("\n") + 1), range(after.count("\n") + 1))
    return [ChangedFile(FileChange(path, "modified"), before, after, [edit])]


def first_use(files):
    command = [sys.executable, "-c", FIRST_USE]
    return min(float(subprocess.check_output(command, input=pickle.dumps(files))) for _ in range(5))


def row(work, figure, target, unit="s"):
    print(f"{work:<62}{figure:8.3f} {unit}  target {target:g}: {'met' if figure <= target else 'NOT met'}")


def main():
    with tempfile.TemporaryDirectory() as name:
        for shape, work in (("large", "100,000 lines in 1,000 files"), ("onefile", "50,000 lines in one file")):
            row(work, seconds(generated(shape, Path(name))), 1)
        bench = Bench(Path(name))
        for change in ORDINARY[:2]:
            row(
                f"Import and first call, {change}", first_use(bench.changed(change.project.files, change.files())), 0.04
            )
    for path in PATHS[:2]:
        row(f"One line of 50 MB in {path}", seconds(hostile(path, "total = rest.test(1) # ", 50_000_000)), 10)
    growth = {
        (path, piece): seconds(hostile(path, piece, 50_000)) / max(0.002, seconds(hostile(path, piece, 5_000)))
        for path in PATHS
        for piece in HOSTILE
    }
    worst = max(growth, key=growth.get)
    row(f"Ten times the hostile text, at worst {worst}", growth[worst], 25, "x")


if __name__ == "__main__":
    main()
