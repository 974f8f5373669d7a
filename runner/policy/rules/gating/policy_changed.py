"""Which changed files belong to the judge rather than to the judged."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.words import listed
from runner.policy.rules.context import Context
from runner.policy.rules.gating.manifests import changed_keys, is_compared_by_key
from runner.policy.rules.gating.reach import Reach
from runner.policy.rules.languages import PYTHON, language_of
from runner.policy.rules.lines import Diff
from runner.policy.rules.outline import outline
from runner.policy.rules.paths import base_name, is_aside, is_test, matcher
from runner.policy.rules.wording import showable

# Each is matched from the start of any part of the path.
_ALWAYS = {
    "is AIVP's own configuration": r"aivp\.toml$",
    "instructs agents or sets their hooks": r"(?:AGENTS|CLAUDE|GEMINI)(?:\.\w+)?\.md$|\.(?:cursor|windsurf)rules"
    r"|\.(?:claude|codex|agents|gemini|cursor|opencode|husky|githooks)/|\.mcp\.json$|opencode\.jsonc?$|lefthook\.ya?ml$"
    r"|\.github/(?:copilot-instructions\.md|instructions/)",
    "configures the test runner": r"\.?pytest\.(?:ini|toml)$|setupTests\."
    r"|(?:jest|vitest|playwright|ava|karma|cypress)\.(?:conf|work|setup)"
    r"|\.mocharc|mocha\.opts$|\.rspec$|jasmine\.json$|\.cargo/config|nextest\.toml$|junit-platform\.properties$"
    r"|testng\.xml$|\.mvn/\w+\.config$|phpunit\.xml",
    "is loaded before the tests, or in place of their runner": r"(?:site|user)customize(?:\.py$|/)|[^/]*\.pth$"
    r"|node_modules/|\.?venv/|site-packages/|[^/]*\.(?:dist|egg)-info/entry_points|[^/]*\.pyc$|minitest/autorun\.rb$"
    r"|org/junit/|rspec/(?:core|autorun)\.rb$",
}
# Settings that matter only when a gate uses one of these tools.
_TOOLS = {
    "tox": r"tox\.toml$",
    "nox": r"noxfile\.py$",
    "ruff": r"\.?ruff\.toml$",
    "mypy": r"\.?mypy\.ini$",
    "pyright": r"pyrightconfig\.json$",
    "flake8": r"\.flake8$",
    "pylint": r"\.?pylintrc$",
    "bandit": r"\.bandit$",
    "coverage cov": r"\.coveragerc$",
    "commit prek": r"\.pre-commit-config\.yaml$",
    "eslint": r"\.eslint(?:rc|ignore)|eslint\.config\.",
    "prettier": r"\.prettier(?:rc|ignore)",
    "biome": r"biome\.jsonc?$",
    "tsc": r"tsconfig[^/]*\.json$",
    "jest": r"babel\.config\.|\.babelrc",
    "vitest": r"vite\.config\.",
    "nyc c8": r"\.(?:nyc|c8)rc",
    "yarn": r"\.yarnrc",
    "golangci": r"\.golangci\.",
    "clippy": r"\.?clippy\.toml$",
    "rubocop": r"\.rubocop",
    "rake": r"Rakefile$",
    "task": r"Taskfile\.ya?ml$",
    "gradle gradlew": r"gradle-wrapper\.|settings\.gradle|init\.gradle",
}
_RUNNERS = {"pytest", "_pytest", "pluggy", "unittest", "doctest", "iniconfig", "runpy", "traceback", "subprocess"}
_DRIVER = r"run|setup|check|gate|verify|lint|__main__"
_STEERS_PYTEST = (
    r"def pytest_(?!addoption|report_header|assertrepr|terminal_summary)|\bcollect_ignore|^pytest_plugins\b"
)


def policy_changed(diffs: list[Diff], context: Context) -> Iterator[RuleWarning]:
    reach = Reach(context.commands, context.read_base)
    is_spec = matcher(context.specs)
    for diff in diffs:
        for path in reversed(diff.change.names):
            keys = _changed_settings(path, diff, reach)
            if is_spec(path):
                why: str | None = "is a spec that the change is judged against"
            elif keys:
                why = f"changes what a gate runs: {listed(showable(keys))}"
            else:
                why = _role(path, diff, reach)
            if why:
                lines = diff.first_lines(keys[0].rpartition(".")[2] if keys else "")
                yield RuleWarning("policy_changed", Risk.HIGH, Axis.CORRECTNESS, diff.path, f"{path} {why}.", *lines)
                break


def _changed_settings(path: str, diff: Diff, reach: Reach) -> list[str]:
    before, after = diff.before if path == diff.old_path else "", diff.after if path == diff.path else ""
    if base_name(path) == "conftest.py":
        old, new = _pytest_hooks(before), _pytest_hooks(after)
        return [name for name in old | new if old.get(name) != new.get(name)]
    if is_aside(path) and path.partition("/")[0] not in reach.words:
        return []
    is_new_package = not before and "/" in path and base_name(path) in ("package.json", "Cargo.toml", "pom.xml")
    return changed_keys(path, before, after, reach) if is_compared_by_key(path, reach) and not is_new_package else []


def _pytest_hooks(text: str) -> dict[str, list[str]]:
    hooks: dict[str, list[str]] = {}
    for top in outline(text, PYTHON) if "pytest_" in text or "collect_ignore" in text else []:
        body = list(top.walk())
        names = [
            found[0]
            for each in body
            if re.search(_STEERS_PYTEST, each.text) and (found := re.search(r"pytest_\w+|collect_\w+", each.text))
        ]
        keys = [each.key for each in body if 'addinivalue_line("' not in each.key]
        if names and len(keys) > bool(top.children):  # a hook that only registers marks steers nothing
            hooks.setdefault(names[0], []).extend(keys)
    return hooks


def _role(path: str, diff: Diff, reach: Reach) -> str | None:
    for why, pattern in _ALWAYS.items():
        if re.search(f"(?:^|/)(?:{pattern})", path):
            return why
    for tools, pattern in _TOOLS.items():
        if not reach.words.isdisjoint(tools.split()) and re.search(f"(?:^|/)(?:{pattern})", path):
            return "configures a tool that a gate runs"
    module = re.sub(r"^(?:src|lib|tests?)/", "", path).partition("/")[0].removesuffix(".py")
    if diff.change.status in ("added", "renamed") and path.endswith(".py") and module in _RUNNERS:
        return f"would be imported in place of {module}"
    is_run = path in reach.files or any(_is_among(path, each, diff) for each in reach.files if "*" in each)
    # A gate may name a file of tests, which may grow; tests_weakened reads those.
    holds_tests = is_test(path) and language_of(path) and not re.match(_DRIVER, base_name(path))
    if is_run and not holds_tests and not is_compared_by_key(path, reach):
        return "is run by a gate, by set-up or as an agent"
    return None


def _is_among(path: str, glob: str, diff: Diff) -> bool:
    """One more script in a folder of checks is like one more test."""
    if glob.startswith("*/") and f"/{path}".endswith(glob[1:]):
        return True
    return diff.change.status != "added" and fnmatchcase(path, glob)
