"""Runs inside a test gate's own Python, as `sitecustomize`, and reports project modules loaded from somewhere else.

It is copied there, so it imports nothing of AIVP's, and keeps to syntax that old interpreters know.
"""

import atexit
import os
import sys

HERE = os.path.dirname(__file__)  # noqa: PTH120 - pathlib would slow the start of every process
# These start another interpreter for the tests, and may themselves depend on a release of the project.
LAUNCHERS = ("tox", "nox", "hatch", "poetry", "pdm", "pip")


def report() -> None:
    from pathlib import Path

    if any(name + ".__main__" in sys.modules or Path(sys.argv[0]).name == name for name in LAUNCHERS):
        return
    roots = [Path(root) for root in Path(HERE, "roots").read_text("utf-8").split("\0")]
    own = {entry.stem for root in roots if root.is_dir() for entry in root.iterdir()}
    own -= {"sitecustomize", *getattr(sys, "stdlib_module_names", ())}
    with Path(HERE, "report").open("ab") as file:
        for name, module in list(sys.modules.items()):
            origin = getattr(module, "__file__", None) if name.partition(".")[0] in own else None
            if not isinstance(origin, str) or not origin.endswith(".py"):
                continue
            tail = name.replace(".", "/") + ("/__init__.py" if origin.endswith("__init__.py") else ".py")
            sources = [(root / tail).resolve() for root in roots if (root / tail).is_file()]
            loaded = Path(origin).resolve()
            if sources and loaded not in sources:
                file.write(os.fsencode("\0".join([name, str(loaded), str(sources[0]), ""])))


def run_shadowed() -> None:
    """The interpreter may have a `sitecustomize` of its own."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    atexit.register(report)
    run_shadowed()
