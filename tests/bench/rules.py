"""How long the rules take: on a large diff, on hostile text, and on first use.

python -m tests.bench.rules
"""

import pickle
import subprocess
import sys
import time

from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.change import ChangedFile, Edit, FileChange
from runner.policy import rules
from tests.bench import genrepo
from tests.bench.rows import row, scratch_home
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


def main():
    with scratch_home() as home:
        for shape, work in (("large", "100,000 lines in 1,000 files"), ("onefile", "50,000 lines in one file")):
            took = seconds(generated(shape, home))
            row(f"Rules on {work}", f"{took:.2f} s of CPU", "under 1 s", took < 1)
        change = ORDINARY[1]  # a fix with a new test
        took = first_use(Bench(home).changed(change.project.files, change.files()))
        row("Rules: import and first call", f"{took * 1000:.0f} ms of CPU")
    took = max(seconds(hostile(path, "total = rest.test(1) # ", 50_000_000)) for path in PATHS[:2])
    row("Rules on one line of 50 MB", f"{took:.1f} s of CPU")
    small, large = (
        max(seconds(hostile(path, piece, size)) for path in PATHS for piece in HOSTILE) for size in (3000, 30_000)
    )
    row("Rules on ten times the most hostile text", f"{large / small:.0f} times the CPU", "linear", large < 20 * small)


if __name__ == "__main__":
    main()
