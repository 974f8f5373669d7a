"""Tells a command that could not start from one that ran and failed, perhaps for want of what the task is to create."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

SETUP = "[workspace] setup in aivp.toml"
_LOOK_AT = 200_000  # characters, from the end

_MISSING_PROGRAM = (
    r"^(?:\S*sh|\S+\.\w+): (?:line )?(?:\d+: )?([^\s:]+): (?:command )?not found$",
    r"^\S*sh: (?:line )?\d+: ([^\s:]+): (?:No such file or directory|Permission denied|cannot execute.*)$",
    r"^\S*sh: ([^\s:]+): .*bad interpreter",
    r"^(?:make(?:\[\d+\])?|\S*env): ['‘]?([^\s:'’]+)['’]?: (?:No such file or directory|Command not found)$",
    r"^error: Failed to spawn: `([^`]+)`",
    r"^error: no such command: `([^`]+)`",
    r"^(?:bundler: c|C)ommand not found: (\S+)",
)
_MISSING_FILE = (
    r"^ERROR: file or directory not found: ([^\s:]+)",
    r"can't open file '([^']+)'",
    r"^\S*sh: (?:\d+: cannot open )?([^\s:]+): No such file",
    r"Cannot find module '((?:/|[./]*/node_modules/)[^']+)'",
)
_MISSING_PYTHON_MODULE = (r"Error: No module named '([\w.]+)'",)
_MISSING_PYTHON_PROGRAM = (r"^\S*python[\d.]*: No module named ([\w.]+)$",)  # python -m
_MISSING_NODE_PACKAGE = (
    r"""(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@[\w.-]+/)?\w[\w.-]*)""",
)
# Tools that say in so many words that they never got as far as the tests.
_GAVE_UP = re.compile(
    r"^(?:npm (?:ERR!|error) (?:Missing script|npx canceled|could not determine executable|code E(?:NOENT|AI_AGAIN))"
    r"| ?ERR_PNPM_(?:NO_SCRIPT|RECURSIVE_EXEC_FIRST_FAIL)|error Command \".*\" not found|Usage Error: Couldn't find"
    r"|make: \*\*\* No rule to make target '[\w-]+'\."
    r"|\S+: error: unrecognized arguments: |ERROR: Missing required plugins"
    r"|error: (?:rustup could not|failed to (?:get|download) |no matching package|'cargo-\w+' is not installed)"
    r"|error: (?:Failed to (?:fetch|download|initialize cache)|No interpreter found)"
    r"|(?:go|\S+\.go:\d+:\d+): .{0,300}dial tcp|go: (?:cannot find main module|go\.mod requires go)"
    r"|\[ERROR\] .{0,300}(?:Could not resolve dependencies|could not be resolved)"
    r"|.{0,300}Could not find .{0,300} in (?:locally installed gems|any of the (?:gem )?sources)"
    r").{0,200}",
    re.MULTILINE,
)
_NO_SUCH_FILE = r"^.{0,200}No such file.{0,200}"
_DEPENDENCY_PATH = re.compile(r"(?<![\w./-])(?:[\w.-]+/)*(?:node_modules|\.?venv|vendor)\b[\w./@-]*")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "*requirements*.txt", "requirements/*.txt")


@dataclass(frozen=True)
class Scene:
    """Where a command failed."""

    checkout: Path  # the one that it ran in
    original: Path  # the user's, with its ignored files
    roots: list[str]  # where the project's Python modules are
    files: Collection[str]  # of the tree, without what set-up added


def find_obstacle(command: str, code: int | None, output: str, tests: int | None, scene: Scene) -> str | None:
    """Why a command that failed could not even start, with the remedy. None if it merely failed."""
    output = output[-_LOOK_AT:]
    checks: list[tuple[tuple[str, ...], Callable[[str], str | None]]] = [
        (_MISSING_PYTHON_MODULE, lambda name: _python_module(name, scene)),
        (_MISSING_NODE_PACKAGE, lambda name: _node_package(name, scene)),
    ]
    if not tests:  # once tests have run, such lines are their own output
        checks += [
            (_MISSING_PROGRAM, lambda name: _program(name, command, scene)),
            (_MISSING_PYTHON_PROGRAM, lambda name: _python_module(name, scene, is_program=True)),
            (_MISSING_FILE, lambda name: _left_out(name, scene) or _script(name, command)),
        ]
    for patterns, check in checks:
        for name in _names(patterns, output):
            if obstacle := check(name):
                return obstacle
    if tests:
        return None
    if gave_up := _GAVE_UP.search(output):
        return f"it said “{gave_up[0].strip()}”. Mend the command, or provide what it needs in {SETUP}."
    if code in (126, 127) and not output.strip():
        return f"a program that it runs is missing. Install it, or provide it in {SETUP}."
    wanted = [path for path in _DEPENDENCY_PATH.findall(command) if path in output or not output.strip()]
    wanted += [path for line in _names((_NO_SUCH_FILE,), output) for path in _DEPENDENCY_PATH.findall(line)]
    return next(filter(None, (_left_out(path, scene) for path in wanted)), None)


def is_miswritten(command: str, output: str) -> bool:
    """The shell could not parse the command, or a file that it names is not there."""
    unparsed = re.search(r"^\S*sh: (?:-c: line \d+|1): [Ss]yntax error", output, re.MULTILINE)
    return bool(unparsed) or any(Path(name).name in command for name in _names(_MISSING_FILE, output))


def _names(patterns: tuple[str, ...], output: str) -> Iterator[str]:
    for pattern in patterns:
        yield from [name for name in dict.fromkeys(re.findall(pattern, output, re.MULTILINE)) if len(name) < 250][:50]


def _program(name: str, command: str, scene: Scene) -> str | None:
    if left_out := _left_out(name, scene):
        return left_out
    started_directly = re.search(rf"(?:^|[;&|(]|=\S*\s)\s*['\"]?{re.escape(name)}(?![\w./-])", command)
    if "/" in name and not name.startswith("/") and not started_directly:
        return None  # a script looked for a part of the project
    return f"the program `{name}` is missing or cannot be run. Install it, or provide it in {SETUP}."


def _script(name: str, command: str) -> str | None:
    """The script that the command gives to an interpreter. One that is named like a test may be the task to write."""
    script = Path(name).name
    started = re.search(rf"(?:python[\d.]*|node|sh|ruby) (?:-\S+ )*(\S*{re.escape(script)})(?!\S)", command)
    if started and not re.search("test|spec", started[1]):
        return f"its script `{script}` does not exist. Mend the command, or commit the script."
    return None


def _left_out(name: str, scene: Scene) -> str | None:
    path = scene.checkout / name
    for root in (scene.checkout, scene.checkout.resolve(), scene.original):
        if path.is_relative_to(root):
            inner = path.relative_to(root)
            if (scene.original / inner).exists() and (root == scene.original or not path.exists()):
                return f"`{inner}` exists only in your checkout. Create it in {SETUP}, or commit it."
            if _DEPENDENCY_PATH.fullmatch(str(inner)) and not path.exists():
                return _not_installed(f"`{inner}`")
    return None


def _python_module(name: str, scene: Scene, is_program: bool = False) -> str | None:
    top = name.partition(".")[0]
    roots = [scene.checkout / root for root in scene.roots]
    if any(_holds_module(root, top) for root in roots):
        if not any(_holds_module(root, name) for root in roots):
            return None
        return (
            f"the project's own module `{name}` cannot be imported in a fresh checkout; perhaps it is installed from "
            f"yours. Install the project in {SETUP}, such as with `uv sync` or `pip install -e .` in a new virtualenv."
        )
    needed = top == "pytest" or (is_program and not re.match(r"tests?(?:_|$)", top))
    if needed or _in_virtualenv(top, scene.original) or _is_required(top, scene.checkout):
        return _not_installed(f"the Python module `{top}`")
    return None


def _holds_module(root: Path, name: str) -> bool:
    path = root.joinpath(*name.split("."))
    return path.with_name(path.name + ".py").is_file() or any(path.rglob("*.py"))


def _in_virtualenv(name: str, original: Path) -> bool:
    homes = [marker.parent for marker in original.glob("*/pyvenv.cfg")]
    homes += [Path(home) for key in ("VIRTUAL_ENV", "CONDA_PREFIX") if (home := os.environ.get(key))]
    return any(_holds_module(site, name) for home in homes for site in home.glob("lib/python*/site-packages"))


def _is_required(name: str, checkout: Path) -> bool:
    spelling = f"(?:py|python-)?{name.replace('_', '[-_]')}"
    requirement = re.compile(
        rf"""(?:^[ \t]*["']?|[\[,] ?["']){spelling}(?:["';\[]| ?[<>=~!]=?[ "]*[\d^~*]|\s*$)""", re.I
    )
    files = [file for pattern in _PYTHON_MANIFESTS for file in checkout.glob(pattern) if file.is_file()]
    lines = (line for file in files for line in file.read_text("utf-8-sig", "replace").splitlines())
    # The project's own packages are listed in the same files, and may not exist yet.
    return any(requirement.search(line) for line in lines if not re.match(r"\s*(?:packages|py.modules|source)", line))


def _node_package(name: str, scene: Scene) -> str | None:
    if (scene.checkout / "node_modules" / name).exists():
        return None
    manifest = scene.checkout / "package.json"
    required = manifest.is_file() and re.search(rf'"{re.escape(name)}"\s*:\s*"', manifest.read_text("utf-8", "replace"))
    installed = (f"node_modules/{name}", f"*/node_modules/{name}", f"node_modules/{name}.js")
    if required or any(any(scene.original.glob(pattern)) for pattern in installed):
        return _not_installed(f"the package `{name}`")
    return None


def _not_installed(what: str) -> str:
    return f"{what} is not installed in a fresh checkout. Install it in {SETUP}."
