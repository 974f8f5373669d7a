"""The named tasks of a Makefile, a justfile or a package.json."""

import json
import re

MAKEFILES = {"make": ["GNUmakefile", "makefile", "Makefile"], "just": ["justfile", "Justfile", ".justfile"]}
SHARED = "settings for all targets"


def package_scripts(text: str) -> dict[str, str]:
    try:
        return {name: str(command) for name, command in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def recipes(text: str, goals: set[str]) -> dict[str, str]:
    """All that bears on these goals ("" is the default one): their rules, those they need, and their variables."""
    rules, variables, shared = _parse(text)
    found = {SHARED: shared} if shared else {}
    pending = [goal or next((name for name in rules if name[0] != "."), "") for goal in goals]
    pending += [name for name in rules if "%" in name or (name[0] == "." and name != ".PHONY")]
    pending += [name for name in variables if re.fullmatch(r"SHELL|PATH|MAKEFLAGS|\..*", name)]
    pending += re.findall(r"[\w.-]+", shared)
    while pending:
        name = pending.pop()
        if name not in found and (lines := rules.get(name, []) + variables.get(name, [])):
            found[name] = "\n".join(lines)
            pending += re.findall(r"(?:\$[({]|\{\{ ?)(\w+)", found[name])
            pending += [word for line in rules.get(name, []) if line.startswith("needs ") for word in line.split()]
    return found


def _parse(text: str) -> tuple[dict[str, list[str]], dict[str, list[str]], str]:
    rules: dict[str, list[str]] = {}
    variables: dict[str, list[str]] = {}
    shared: list[str] = []
    targets: list[str] = []
    for line in text.replace("\\\n", " ").split("\n"):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if line[0] in " \t" and targets:
            for target in targets:
                rules[target].append(line.strip().lstrip("@"))
        elif variable := re.match(r"([\w.]++) *+[:?+!]*+=(.*)", line):
            variables.setdefault(variable[1], []).append(variable[2].strip())
        elif rule := re.match(r"([^:=]++):(?!=)([^#]*)", line):
            targets = rule[1].split()[:100]
            for target in targets:
                rules.setdefault(target, []).append(f"needs {rule[2].strip()}")
        else:
            shared.append(line.strip())
    return rules, variables, "\n".join(shared)
