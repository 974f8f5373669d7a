"""What the configured commands run: their scripts, and what those run in turn, as the base has them."""

import posixpath
import re
import shlex
from collections.abc import Callable
from itertools import pairwise

from runner.policy.rules.gating.task_files import MAKEFILES, package_scripts, recipes
from runner.policy.rules.lines import clean

_MOST_COMMANDS = 2000
_COMMAND_CHARS = 10_000
_WRAPPER = r"(?:env|exec|time|timeout|nice|xvfb-run|cross-env|npx|uvx|if|then|do|else|\d+[smh]?)$|\w+=|-"
_MANAGERS = {"uv", "poetry", "pdm", "pipenv", "hatch", "pixi", "bundle", "coverage", "go", "deno"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_INTERPRETER = r"(?:python|pypy)[\d.]*|node|tsx|ts-node|ruby|perl|php|java|(?:ba|z|da)?sh|source|\.|pwsh"
_TAKES_A_VALUE = {"-W", "-X", "-o", "-cp", "--with", "--python", "--extra", "--group", "--project", "--loader"}
_NAMES_SETTINGS = {"-c", "--config", "--config-file", "--rcfile", "--settings", "--require", "--import", "--setup"}
_TOOL_FOLDERS = {"scripts", "script", "tools", "ci", "checks", "gates"}
_PRODUCT_FOLDERS = ("lib/", "src/", "bin/")
_CHECKS = r"checks|asserts|assertions|(?:check|gate)[_-]?(?:helpers?|utils?|lib)"
_JUDGES = r"(?i)assert|test|check|verif|valid|lint|gate|\b(?:ok|pass(?:ed)?|fail(?:ed)?)\b"
_COMPARES = r"\b(?:diff|cmp|grep)\b"
# Each finds the words of a command whose output, and not its exit code, is what counts.
_OUTPUT_IS_TAKEN = (
    r"(?<![\w./-])([\w./-]++)(?=[^|;&]{0,200}(?:\| ?(?:diff|cmp|grep)\b|(?<!2)> ?+(?!/dev/null|&)))",
    r"<\((?:\w++ )?([\w./-]++)",
)
_CHANGES_FOLDER = {"-C", "--prefix", "--dir", "--cwd", "--directory"}


class Reach:
    def __init__(self, commands: list[str], read_base: Callable[[str], str | None]) -> None:
        self._read_base = read_base
        self.files: set[str] = set()  # programs, scripts and settings
        self.scripts: set[str] = set()  # of a package.json
        self.targets: dict[str, set[str]] = {}  # by Makefile
        self.words: set[str] = set()  # of everything reached, to tell which tools are in use
        self._compared: set[str] = set()
        self._seen: set[tuple[str, str]] = set()
        self._pending = [(command, "") for command in commands]
        while self._pending and len(self._seen) < _MOST_COMMANDS:
            item = self._pending.pop()
            if item not in self._seen:
                self._seen.add(item)
                self._follow(*item)

    def _read(self, path: str) -> str:
        return "" if path.startswith(("/", "..")) else clean(self._read_base(path) or "")

    def _follow(self, text: str, folder: str) -> None:
        self.words.update(re.findall(r"\w+", text))
        loops: dict[str, list[str]] = {}
        lines = [line[:_COMMAND_CHARS] for line in text.replace("\\\n", " ").split("\n")]
        if re.search(_COMPARES, text):
            self._compared.update(word for line in lines for way in _OUTPUT_IS_TAKEN for word in re.findall(way, line))
        for line in lines:
            for words in _simple_commands(line):
                if words[0] == "cd" and words[1:] and "$" not in words[1]:
                    folder = _join(folder, words[1])
                elif words[0] == "for" and words[2:3] == ["in"]:
                    loops[words[1]] = words[3:]
                else:
                    for each in _unrolled(words, loops):
                        self._run(each, folder)

    def _run(self, words: list[str], folder: str) -> None:
        words = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
        for option, value in pairwise(words):
            if option in _CHANGES_FOLDER:
                folder = _join(folder, value)
            elif option in _NAMES_SETTINGS:
                self.files.add(_join(folder, value))
        words = _unwrapped(words)
        if not words:
            return
        program, operands = posixpath.basename(words[0]), _operands(words[1:])
        if program in _PACKAGE_MANAGERS:
            self._package(operands, folder)
        elif program in MAKEFILES:
            self._make(program, words, folder)
        elif not re.fullmatch(_INTERPRETER, program):
            self._script(words[0], folder)
        elif "-m" in words[1:3] and operands:
            if {"--help", "--version"}.isdisjoint(words):
                self._module(operands, folder)
        elif program.endswith("sh") and re.fullmatch(r"-\w*c", " ".join(words[1:2])):
            self._pending += [(command, folder) for command in words[2:3]]
        elif program in (".", "source") and operands and _join(folder, operands[0]).startswith(_PRODUCT_FOLDERS):
            self._compared.add(operands[0])  # a library, loaded so that its functions can be tried
            self._script(operands[0], folder)
        elif operands and not {"-c", "-e", "--check"} & set(words) and words[1] != "-n":
            self._script(operands[0], folder)

    def _module(self, operands: list[str], folder: str) -> None:
        path = _join(folder, operands[0].replace(".", "/"))
        self.files |= {f"{path}.py", f"{path}/__main__.py"}

    def _script(self, word: str, folder: str) -> None:
        # `"$ROOT"/check.sh` and `$(dirname "$0")/check.sh` are known only by their ends.
        path = re.sub(r"^.*\$[^/]*/", "*/", word) if "$" in word else _join(folder, word)
        text = self._read(path) if "/" in word or "." in word else ""
        if word in self._compared and not re.search(_JUDGES, f"{path} {text}"):
            return  # the gate judges its output, so it is the code being checked
        self.files.add(path)
        if path.endswith((".sh", ".bash")) or re.match(r"#!.*sh\b", text[:100]):
            self._pending.append((text, folder))
        else:
            self.words.update(re.findall(r"\w+", text))
            self._note_imports(path, text)

    def _note_imports(self, path: str, text: str) -> None:
        """Tools and checks that a script imports are part of it. Anything else is the code being checked."""
        folder = posixpath.dirname(path)
        for module in re.findall(r"(?m)(?:^(?:from|import) \.?|[\"']\./)([\w-]+)", text):
            if posixpath.basename(folder) in _TOOL_FOLDERS or re.fullmatch(_CHECKS, module):
                self.files |= {_join(folder, f"{module}.{suffix}") for suffix in ("py", "js", "mjs", "cjs", "ts")}

    def _package(self, operands: list[str], folder: str) -> None:
        scripts = package_scripts(self._read(_join(folder, "package.json")))
        for name in ["test" if word == "t" else word for word in operands]:
            for script in (f"pre{name}", name, f"post{name}"):
                self.scripts.add(script)
                self._pending.append((scripts.get(script, ""), folder))

    def _make(self, program: str, words: list[str], folder: str) -> None:
        names = words[words.index("-f") + 1 :][:1] if "-f" in words else MAKEFILES.get(program, MAKEFILES["make"])
        for path in (_join(folder, name) for name in names):
            goals = self.targets.setdefault(path, set())
            goals.update([word for word in _operands(words[1:]) if "=" not in word and word not in names] or [""])
            self._pending += [(recipe, folder) for recipe in recipes(self._read(path), goals).values()]


def _simple_commands(line: str) -> list[list[str]]:
    line = re.sub(r"\$\([^()]*\)", "$X", line.replace("$(MAKE)", "make"))
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word.strip(";&|()"):
                commands[-1].append(word)
            else:
                commands.append([])
    except ValueError:
        pass  # a quote that closes on a later line: the words before it still count
    return [words for words in commands if words]


def _unrolled(words: list[str], loops: dict[str, list[str]]) -> list[list[str]]:
    """The command once for each item of the loop whose variable it uses."""
    for index, word in enumerate(words):
        if (variable := re.fullmatch(r"(?:\./)?\$+\{?(\w+)\}?", word)) and variable[1] in loops:
            return [[*words[:index], item, *words[index + 1 :]] for item in loops[variable[1]]]
    return [words]


def _unwrapped(words: list[str]) -> list[str]:
    """Without `env A=1`, `uv run` and the like."""
    while words:
        first = words[0]
        if first in _TAKES_A_VALUE | _CHANGES_FOLDER or (first in _MANAGERS and words[1:2] in (["run"], ["exec"])):
            words = words[2:]
        elif re.match(_WRAPPER, first):
            words = words[1:]
        elif re.fullmatch(r"\$\W?\w+\W?", first):  # a variable that holds the interpreter
            return ["python", *words[1:]]
        else:
            break
    return words


def _operands(words: list[str]) -> list[str]:
    valued = _TAKES_A_VALUE | _CHANGES_FOLDER | _NAMES_SETTINGS
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word[:1] not in ("", "-") and before not in valued
    ]


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
