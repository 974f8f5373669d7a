"""The keys of a manifest that decide what a gate does. Dependencies, versions and descriptions are not among them."""

import re
from collections.abc import Iterator
from typing import Any

from runner.policy.rules.gating.reach import Reach
from runner.policy.rules.gating.task_files import recipes
from runner.policy.rules.languages import JAVA
from runner.policy.rules.outline import outline, readable
from runner.policy.rules.paths import base_name

_LONGEST = 1_000_000
_FRAMEWORK = r"(?:pytest|pluggy|jest|vitest|mocha|chai|ava|expect|rspec|minitest|testify)"
_ALWAYS = {
    "pyproject.toml": rf"tool\.pytest\.|project\.entry-points\.pytest11|tool\.uv\.sources\.{_FRAMEWORK}\.",
    "setup.cfg": r"tool:pytest\.|options\.entry_points\.pytest11",
    "tox.ini": r"pytest\.",
    "package.json": r"(?:jest|mocha|ava|vitest|tap|jasmine)\.|scripts\.(?:(?:pre|post)?(?:test|install)|prepare)$",
    "Cargo.toml": r"package\.autotests|(?:lib|bin\..*|test\..*)\.(?:test|doctest|harness|required-features)$"
    r"|test\..*\.path$|profile\.test\.|workspace\.(?:default-members|exclude)",
}
_HARMLESS = r"\.markers$|\.minversion$"
_TOOL_IN_KEY = r"(?:tool[.:])?([a-z0-9]+)"
_NOT_TOOLS = {"uv", "poetry", "pdm", "hatch", "setuptools", "pixi", "flit", "maturin"}
_CHECKERS = r"tox|flake8|mypy|coverage|isort|pycodestyle|pylint|eslint|prettier|nyc|c8|xo"
_TASKS = r"tool\.(?:hatch\.envs\..*scripts|pdm\.scripts|poe\.tasks|taskipy\.tasks|pixi\.tasks)\.([\w-]+)"
_ELSEWHERE = r"(?:[\"'](?:file|link|npm|portal):|@ ?file|path:|(?:v\S{1,40} )?=>).*"
_REDIRECTED = rf"\b{_FRAMEWORK}\b[\"']?[ ,:]{{0,9}}{_ELSEWHERE}"


def is_compared_by_key(path: str, reach: Reach) -> bool:
    name = base_name(path)
    return (
        name in (*_ALWAYS, "pom.xml", "build.gradle", "build.gradle.kts", "go.mod", "Gemfile", ".npmrc")
        or path in reach.targets
    )


def changed_keys(path: str, before: str, after: str, reach: Reach) -> list[str]:
    if max(len(before), len(after)) > _LONGEST:
        return ["too much to compare by key"]
    old, new = (_gate_keys(path, text, reach) for text in (before, after))
    keys = [key for key in old | new if old.get(key) != new.get(key) and not _is_stricter(key, old, new)]
    if base_name(path) == "Cargo.toml":  # a new test target adds tests
        keys = [key for key in keys if key in old or not key.endswith(".path")]
    return keys + [f"member {name}" for name in sorted(_members(path, before) - _members(path, after))]


def _is_stricter(key: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
    """A longer list of checks, or a shorter one of exceptions. A list that comes or goes displaces a default."""
    before, after = old.get(key), new.get(key)
    if not (isinstance(before, list) and isinstance(after, list)):
        return after is True and key.endswith("strict")
    few, many = (before, after) if key.endswith("select") else (after, before)
    return key.endswith(("select", "ignore")) and set(map(str, few)) <= set(map(str, many))


def _gate_keys(path: str, text: str, reach: Reach) -> dict[str, Any]:
    name = base_name(path)
    if path in reach.targets:
        return recipes(text, reach.targets[path])
    if name == "pom.xml":
        return _maven(text, reach)
    if name == ".npmrc":
        return dict(re.findall(r"(?m)^[ \t]*+(script-shell|node-options|ignore-scripts|if-present)\b(.*)", text))
    if name.startswith("build.gradle"):
        return _gradle(text)
    keys = {key: value for key, value in _flat(_parsed(name, text)) if _bears_on_gates(name, key, reach)}
    return keys | {"the test framework's source": re.findall(_REDIRECTED, text)}


def _bears_on_gates(name: str, key: str, reach: Reach) -> bool:
    if re.match(_ALWAYS[name], key):
        return not re.search(_HARMLESS, key)
    if key.startswith("scripts."):
        return key.removeprefix("scripts.") in reach.scripts
    if key.startswith("testenv"):
        return "tox" in reach.words
    if task := re.match(_TASKS, key):
        return task[1] in reach.words
    if re.match(r"(?:workspace\.)?lints\.", key):
        return "clippy" in reach.words
    tool = re.match(_TOOL_IN_KEY, key)
    if not tool or tool[1] in _NOT_TOOLS or not (key.startswith("tool") or re.fullmatch(_CHECKERS, tool[1])):
        return False
    return tool[1] in reach.words or (tool[1] == "coverage" and "cov" in reach.words)


def _parsed(name: str, text: str) -> Any:
    """A manifest that cannot be read has no keys, so all that it had count as changed."""
    import configparser
    import json
    import tomllib

    try:
        if name.endswith((".cfg", ".ini")):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            return {section: dict(parser[section]) for section in parser}
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text) if name.endswith(".json") else {}
    except (ValueError, RecursionError, configparser.Error):
        return {}


def _flat(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        value = {item.get("name") if isinstance(item.get("name"), str) else i: item for i, item in enumerate(value)}
    if isinstance(value, dict) and depth < 10:
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}" if key else str(name), depth + 1)
    elif key:
        yield key, value


def _members(path: str, text: str) -> set[str]:
    """The packages of a workspace: dropping one drops its tests."""
    name = base_name(path)
    if name == "pom.xml":
        return set(re.findall(r"<module>([^<]*)<", _without_xml_comments(text)))
    keys = dict(_flat(_parsed(name, text)))
    members = keys.get("workspace.members") or keys.get("workspaces")
    return set(map(str, members)) if isinstance(members, list) else set()


def _maven(text: str, reach: Reach) -> dict[str, Any]:
    text = re.sub(r"\s+|<version>[^<]*</version>", "", _without_xml_comments(text))
    plugins = [plugin.partition("</plugin>")[0] for plugin in text.split("<plugin>")[1:]]
    if reach.words.isdisjoint(("verify", "install", "integration", "deploy", "failsafe")):  # later phases than `test`
        idle = [each for each in plugins if "failsafe-plugin<" in each and "<phase>" not in each]
        text, plugins = text.replace(idle[0], "") if idle else text, [each for each in plugins if each not in idle[:1]]
    switches = (
        r"<(skip\w*|maven\.test\.[\w.]+|testFailureIgnore|testSourceDirectory|test|groups|excludedGroups)>([^<]*)"
    )
    configured = [each for each in plugins if re.search("surefire|failsafe", each) and "<configuration>" in each]
    return {"surefire": configured, "test properties": re.findall(switches, text)}


def _without_xml_comments(text: str) -> str:
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)


def _gradle(text: str) -> dict[str, Any]:
    about_tests = r"(?!dependencies|plugins).{0,200}?\b(?:[tT]est|check)\b"
    tops = [top for top in outline(text, JAVA) if re.match(about_tests, readable(top.text))]
    return {"test": [each.key for top in tops for each in top.walk()]}
