"""Which edits a person's ruling asked for."""

import re

from runner.model.change import FileChange
from runner.policy.rules.languages import language_of
from runner.policy.rules.paths import base_name, is_test, stem


def ruled_paths(fix_files: list[FileChange], losing_sources: list[str], gate_failures: list[str]) -> list[str]:
    """The losing sources, and the test files changed by the ruling's fix that encode them."""
    words = {word.strip(".").lstrip("/") for failure in gate_failures for word in re.findall(r"[\w./-]+", failure)}
    tests = [change for change in fix_files if is_test(change.path)]
    named = [change for change in fix_files if change in tests or has_inline_tests(change.path)]
    named = [change for change in named if any(_names(word, path) for path in change.names for word in words)]
    # Where the failures name none, only a likeness of names, or being the only one, tells which test it is.
    stems = [stem(source).lower() for source in losing_sources]
    alike = [change for change in tests if any(each and each in change.path.lower() for each in stems)]
    existing = [change for change in tests if change.status != "added"]
    excused = named or alike or (existing if len(existing) == 1 else [])
    return list(dict.fromkeys([*losing_sources, *(change.path for change in excused)]))


def has_inline_tests(path: str) -> bool:
    """Such a file is mostly source, so a ruling excuses only the edits to its tests."""
    language = language_of(path)
    return bool(language and language.inline_tests) and not is_test(path)


def _names(word: str, path: str) -> bool:
    """As a path from some folder, or as a module or class: `tests.test_a.Case`, `shop.PriceTest`."""
    if f"/{path}".endswith(f"/{word}") or word.endswith(f"/{path}"):
        return True
    module = base_name(path).rpartition(".")[0]
    if "/" in word or module not in word:
        return False
    modules = word.split(".")
    return (
        module in modules
        if path.endswith(".java")
        else module in modules[:-1] or modules[-2:] == path[:-3].split("/")[-2:]
    )
