"""Model-labelled commands. They are text to classify, never to run.

A file has a `== tier` line above each group, then a command to a line. A line that starts with a tab continues one.
"""

import re
from pathlib import Path

FOLDER = Path(__file__).with_name("commands")


def labelled(file):
    """Pairs of tier and command."""
    for line in re.split(r"\n(?!\t)", file.read_text().rstrip("\n")):
        if line.startswith("== "):
            tier = line[3:]
        else:
            yield tier, line.replace("\n\t", "\n")
