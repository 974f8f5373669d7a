"""The files that a `command` agent needs from the hidden checkout, when its program is kept there."""

import os
import re
from pathlib import Path

from runner.git.command import Git
from runner.secrets.files import is_secret_file

_MOST_FILES = 500  # each is a mount of its own


def own_files(argv: list[str], checkout: Path) -> list[Path]:
    """The scripts that `argv` names there, with the tracked files around them, which a workspace holds as well."""
    words = {*argv, *re.split(r"""[\s'"=;&|()]+""", " ".join(argv))}  # a word may be a line for a shell
    named = (Path(word).resolve() for word in words if word.startswith("/") and os.access(word, os.F_OK))
    scripts = [path for path in named if path.is_relative_to(checkout) and path.is_file()]
    files = list(scripts)
    for folder in {script.parent for script in scripts}:
        listing = Git(folder).records("ls-files", "-z", ":(glob)*" if folder == checkout else ".", ok=(0, 128))
        nearest_first = sorted(listing, key=lambda name: name.count(b"/"))
        files += [folder / os.fsdecode(name) for name in nearest_first[:_MOST_FILES]]
    # A link could lead to anything.
    return [file for file in files if file.is_file() and file.resolve() == file and not is_secret_file(str(file))]
