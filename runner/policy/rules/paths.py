"""What a file is, going by its path alone."""

import re
from collections.abc import Callable
from unicodedata import normalize

from runner.policy.rules.languages import language_of

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|e2e|[a-z]+Test)/"
    r"|(?:^|/)specs?/(?!.*\.(?:py|go|rs|java)$|[^/]*\.(?:ya?ml|json|proto|graphql)$)"  # or it is a specification
    r"|(?:^|/)(?:test_[^/]*\.(?:py|rb|sh)|tests?\.(?:py|rs|[cm]?[jt]s)|conftest\.py|test-[^/]*\.[cm]?[jt]s)$"
    r"|(?:_test\.(?:py|go|rb|rs|sh)|_tests\.(?:py|rs)|_spec\.rb|[._-](?:test|spec|cy)\.[cm]?[jt]sx?|\.bats)$"
    r"|(?:Tests?|TestCase|[a-z]IT)\.(?:java|kt)$"
)
_EXPECTED = re.compile(
    r"(?:^|/)(?:__snapshots__|__fixtures__|testdata|goldens?|expected)/|\.(?:snap|golden|expected|approved\.\w+)$"
    r"|(?:(?:^|[/_.-])(?:expected|golden)(?:[_-]\w+)?|(?:^|/)(?:cases|test[_-]?(?:cases|data)))"
    r"\.(?:json|txt|csv|ya?ml|out)$"
)
_BESIDE_THE_PRODUCT = ("examples/", "_examples/", "samples/", "benchmark/", "benchmarks/", "benches/", "docs/")
_OTHER_SOURCES = {
    *("c", "h", "cc", "cpp", "hpp", "cs", "kt", "scala", "swift", "m", "php", "pl", "lua", "dart", "ex", "exs", "erl"),
    *("hs", "ml", "clj", "r", "jl", "zig", "sh", "bash", "bats", "ps1", "sql", "vue", "svelte", "html", "css", "scss"),
}
_PROSE = re.compile(r"\.(?:md|mdx|markdown|rst|adoc|rdoc)$|(?:^|/)docs?/.*\.(?:txt|html|css|png|svg|jpe?g|gif)$", re.I)
_LOCK = re.compile(
    r"(?:^|/)(?:(?:uv|poetry|pdm|Pipfile|yarn|Cargo|Gemfile|composer|bun|deno|pixi)\.lock|bun\.lockb|pylock\.toml"
    r"|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go(?:\.work)?\.sum|gradle\.lockfile)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml|requirements/[^/]*\.(?:txt|in)"
    r"|(?:[\w.]+[-_])?(?:requirements|constraints)[^/]*\.(?:txt|in)|package\.json|pnpm-workspace\.yaml|composer\.json"
    r"|go\.(?:mod|work)|Cargo\.toml|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml"
    r"|Gemfile|[^/]*\.gemspec)$"
)


def is_test(path: str) -> bool:
    """Tests, their helpers and their data."""
    return bool(_EXPECTED.search(path) or (_TEST.search(path) and not is_prose(path)))


def is_source(path: str) -> bool:
    return bool(language_of(path)) or (path.rpartition(".")[2] in _OTHER_SOURCES and not is_prose(path))


def is_product(path: str) -> bool:
    """Source, but not its tests, nor what only shows, measures or packages it."""
    return is_source(path) and not is_test(path) and not is_aside(path) and path != "setup.py"


def is_aside(path: str) -> bool:
    return path.startswith(_BESIDE_THE_PRODUCT)


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def is_lock(path: str) -> bool:
    return bool(_LOCK.search(path))


def is_manifest(path: str) -> bool:
    """Manifests and lock files."""
    return bool(_MANIFEST.search(path)) or is_lock(path)


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return base_name(path).partition(".")[0]


def literally(path: str) -> str:
    """The pattern that matches just this path."""
    return "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path)


def matcher(patterns: list[str]) -> Callable[[str], bool]:
    """Match gitignore globs, and also plain paths, whose `[` or `#` is no syntax. Accents match however composed."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most changes are judged without globs

    patterns = [normalize("NFC", pattern.removeprefix("./")) for pattern in patterns]
    spec = GitIgnoreSpec.from_lines(patterns)
    return lambda path: (composed := normalize("NFC", path)) in patterns or spec.match_file(composed)
