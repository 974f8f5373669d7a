"""LFS files in a change: their content is compared, never their pointers."""

import re
from collections.abc import Iterable, Mapping

from runner.git import attributes, limits
from runner.git.paths import listed, spellings
from runner.git.trees import Entry, Trees, differences
from runner.model.change import ChangedFile
from runner.model.errors import AivpError

_POINTER = re.compile(r"\s*version \S+\r?\n(?:ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*")


def with_content(trees: Trees, tree: str, other: str, contents: Mapping[str, str]) -> str:
    """`tree` with content in place of the pointers in which it differs from `other`. No blob is read."""
    edits = differences(trees.entries(other), trees.entries(tree)) if contents else {}
    pointers = {path: entry for path, entry in edits.items() if entry and entry.id in contents}
    return trees.edit(tree, {path: Entry(entry.mode, contents[entry.id]) for path, entry in pointers.items()})


def readable(trees: Trees, contents: Mapping[str, str], blob: str) -> str:
    """The blob with the content, if `blob` is the pointer of a small file. Otherwise `blob`."""
    content = contents.get(blob)
    return content if content and trees.sizes([content])[content] <= limits.LFS_READ_BYTES else blob


def check_content(trees: Trees, commits: Iterable[str], files: Iterable[ChangedFile]) -> None:
    """Refuse new content that a pointer still hides, at a path that one of the user's `commits` keeps in LFS."""
    paths = {
        path
        for file in files
        if file.change.new_blob not in ("", file.change.old_blob)
        and (_POINTER.fullmatch(file.before) or _POINTER.fullmatch(file.after))
        for path in spellings(file.change.path)
    }
    filters = [attributes.in_tree(trees, commit, paths, "filter") for commit in commits]
    if hidden := [path for path in paths if any(found.get(path) == "lfs" for found in filters)]:
        raise AivpError(
            f"The change to {listed(hidden)} cannot be reviewed, because Git LFS gave a pointer and no content. "
            "Run `git lfs install`, turn off what skips downloads (GIT_LFS_SKIP_SMUDGE, --skip-smudge, "
            "lfs.fetchinclude, lfs.fetchexclude, lfs.skipdownloaderrors), then start a new run."
        )
