"""The user's repository. Nothing here changes their files, index or branches."""

import codecs
import os
import re
from functools import cached_property
from pathlib import Path

from runner.git import disk, durable, limits
from runner.git.command import Git, text
from runner.git.paths import is_secret
from runner.git.status import Uncommitted, status
from runner.git.trees import Entry, Trees, differences
from runner.model.errors import AivpError

_UNCOMMITTED = "Uncommitted work that AIVP took along"
_NO_IDENTITY = {"user.name": "AIVP", "user.email": "aivp@localhost"}


class Repository:
    def __init__(self, root: Path, common_dir: Path) -> None:
        self.root = root
        self.common_dir = common_dir  # the git directory that all worktrees share

    @cached_property
    def git(self) -> Git:
        """Since git 2.54, settings can define hooks, which `core.hooksPath` does not turn off."""
        hooks = [key.removesuffix(".event") for key in self.settings if re.fullmatch(r"hook\..+\.event", key)]
        return Git(self.root).using(*(f"{hook}.enabled=false" for hook in hooks))

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.git)

    @classmethod
    def find(cls, start: Path) -> "Repository":
        git = Git(start.absolute())
        code, output, complaint = git.attempt(
            "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"
        )
        where = text(bytes(git.folder))
        if "not a git repository" in complaint:
            raise AivpError(f"{where} is not in a git repository. Go to your project, or run `git init` and commit.")
        if "must be run in a work tree" in complaint:
            raise AivpError(f"{where} is not in a git checkout. Go to the folder that holds your project's files.")
        if code:
            raise AivpError(f"git cannot open {where}: {' '.join(complaint.split())}")
        root, _, common_dir = os.fsdecode(output).removesuffix("\n").partition("\n/")
        return cls(Path(root), Path("/", common_dir))

    @property
    def main_root(self) -> Path:
        """The checkout that a linked worktree belongs to."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.root

    @property
    def private_dirs(self) -> list[Path]:
        return list(dict.fromkeys([self.root, self.common_dir, self.main_root]))

    @cached_property
    def settings(self) -> dict[str, str]:
        pairs = (os.fsdecode(record).partition("\n") for record in Git(self.root).records("config", "-z", "--list"))
        return {name: value if separator else "true" for name, separator, value in pairs}

    def is_set(self, setting: str) -> bool:
        return self.settings.get(setting, "").lower() in ("true", "yes", "on", "1")

    def branch(self) -> str:
        """The current branch, or the short id of a detached HEAD."""
        return self.git.line("branch", "--show-current") or self.git.line("rev-parse", "--short", "HEAD")

    def lookup(self, revision: str) -> str | None:
        code, output, _ = self.git.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        return None if code or output.startswith(b"^") else text(output).strip()

    def resolve(self, ref: str = "HEAD") -> str:
        if "\0" not in ref and (commit := self.lookup(f"{ref}^{{commit}}")):
            return commit
        if ref == "HEAD":
            raise AivpError("This repository has no commit yet. Make one with `git add -A && git commit`.")
        raise AivpError(f"{ref!r} names no commit here. {self._remedy('Check the spelling, or `git fetch` it.')}")

    def resolve_range(self, given: str) -> tuple[str, str]:
        """The merge base and the head of `A..B`. As in git, a side that is left out is HEAD."""
        left, _, right = given.replace("...", "..").partition("..")
        base, head = self.resolve(left or "HEAD"), self.resolve(right or "HEAD")
        if merge_base := text(self.git.run("merge-base", base, head, ok=(0, 1))).strip():
            return merge_base, head
        raise AivpError(f"The two sides of {given!r} share no commit. {self._remedy('Name the base of this work.')}")

    def tree(self, commit: str) -> str:
        return self.git.line("rev-parse", "--verify", f"{commit}^{{tree}}")

    def read(self, commit: str, path: str) -> bytes | None:
        """None for a missing or secret file."""
        return self.trees.read(commit, path)

    def paths(self, commit: str) -> list[str]:
        """Without secret files."""
        return self.trees.paths(commit)

    def messages(self, base: str, head: str) -> list[str]:
        """Oldest first."""
        options = ("--reverse", "--no-commit-header", "--encoding=UTF-8", "--format=%B%x00")
        return [text(message).strip() for message in self.git.records("rev-list", *options, f"{base}..{head}", "--")]

    def relative(self, given: str, cwd: Path) -> str:
        """A path typed by a person: from `cwd`, or else from the root, as AIVP prints them."""
        from_root = not os.path.lexists(cwd / given) and os.path.lexists(self.root / given)
        typed = Path(os.path.normpath((self.root if from_root else cwd.absolute()) / given))
        for path in (typed.parent.resolve() / typed.name, typed.resolve()):
            if path.is_relative_to(self.root):
                return text(bytes(path.relative_to(self.root)))
        raise AivpError(f"{given!r} is outside the repository. Name a file under {text(bytes(self.root))}.")

    def uncommitted(self) -> list[str]:
        return [text(path) for path in sorted(self.status())]

    def status(self) -> dict[bytes, Uncommitted]:
        return status(self.git)

    @disk.explained()
    def commit_uncommitted(self) -> str:
        """A commit on HEAD with the uncommitted work, or HEAD if there is none. Secret files count only as staged."""
        head = self.resolve()
        found = {path: state for path, state in self.status().items() if not path.endswith(b"/")}
        edits = {path: state.in_index for path, state in found.items() if state.is_staged}
        modes = {path: state.mode_on_disk for path, state in found.items() if state.is_edited and not is_secret(path)}
        files = [path for path, mode in modes.items() if mode is not None]
        limits.check_change({path: disk.at(self.root, path).lstat().st_size for path in files})
        edits |= dict.fromkeys(modes)
        for path, entry in self.trees.hash_files(self.root, files, store=True, like=head).items():
            edits[path] = Entry(modes[path] or entry.mode, entry.id)
        committed = self.tree(head)
        tree = self.trees.edit(committed, edits)
        return head if tree == committed else self.commit(tree, head, _UNCOMMITTED)

    def taken_along(self, commit: str) -> set[bytes]:
        """The paths that were uncommitted, if `commit_uncommitted` made this commit."""
        header, _, message = self.git.line("cat-file", "commit", commit).partition("\n\n")
        if message != _UNCOMMITTED or "\nparent " not in header:
            return set()
        return set(differences(self.trees.entries(f"{commit}^"), self.trees.entries(commit)))

    def commit(self, tree: str, parent: str, message: str) -> str:
        """Make a commit that no branch points to."""
        identity = [f"{name}={value}" for name, value in _NO_IDENTITY.items() if not self.settings.get(name)]
        body = message.replace("\0", "").strip().encode(errors="backslashreplace") + b"\n"
        return self.git.using(*identity).line("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=body)

    def pin(self, run_id: str, name: str, commit: str) -> None:
        """Keep a commit from `git gc`."""
        ref = f"refs/aivp/{run_id}/{name}"
        lock = self.common_dir / f"{ref}.lock"
        if lock.exists():  # only this run writes the ref, so a kill left it
            lock.unlink()
        durable.flush_object_names(self.common_dir)
        self.git.run("update-ref", ref, commit)
        self.flush_ref(ref)

    def flush_ref(self, ref: str) -> None:
        """Git flushes a ref's file, or its table, but not the folders that lead to it."""
        durable.flush(self.common_dir / folder for folder in [*Path(ref).parents[:-1], Path("reftable")])

    def unpin(self, run_id: str) -> None:
        orders = self.git.run("for-each-ref", "--format=delete %(refname)", f"refs/aivp/{run_id}/")
        self.git.run("update-ref", "--stdin", stdin=orders)

    def ignore_rules(self) -> bytes:
        """The user's rules that no .gitignore holds, weakest first."""
        default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
        personal = self.root / Path(self.settings.get("core.excludesfile", default)).expanduser()
        files = [file for file in (personal, self.common_dir / "info" / "exclude") if file.is_file()]
        return b"\n".join(file.read_bytes().removeprefix(codecs.BOM_UTF8) for file in files)

    def _remedy(self, usual: str) -> str:
        if not (self.common_dir / "shallow").exists():
            return usual
        return "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."
