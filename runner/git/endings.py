"""Line endings in a result."""

from runner.git import attributes
from runner.git.trees import Entries, Entry, Trees


def normalised(trees: Trees, tree: str, written: Entries) -> str:
    """The tree with LF in those `written` files that it declares to be text.

    Git would report such a file as modified in every checkout if it were stored with CRLF.
    """
    blobs = trees.blobs({entry.id for entry in written.values()})
    paths = [path for path, entry in written.items() if b"\r\n" in blobs[entry.id]]
    endings = attributes.in_tree(trees, tree, paths, "eol")
    is_text = {path: "set" for path in endings if endings[path] in ("lf", "crlf")}  # `eol` alone implies `text`
    is_text |= attributes.in_tree(trees, tree, paths, "text")
    edits = {}
    for path in paths:
        if is_text.get(path) == "set":
            content = blobs[written[path].id].replace(b"\r\n", b"\n")
            edits[path] = Entry(written[path].mode, trees.git.line("hash-object", "-w", "--stdin", stdin=content))
    return trees.edit(tree, edits)
