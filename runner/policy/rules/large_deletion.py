"""`large_deletion`: a source file lost much of itself, and that code is nowhere else in the change."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.model.words import listed
from runner.policy.rules.languages import definitions, language_of
from runner.policy.rules.lines import Diff, is_code
from runner.policy.rules.paths import is_aside, is_lock, is_product, is_source, is_test
from runner.policy.rules.wording import showable

FEW_LINES, SHARE, MANY_LINES = 20, 0.4, 200
_MOST = 0.75
_SETTINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".proto", ".graphql")


class _Arrivals:
    """What source files gained, and so where lost code may have moved. Each arrival excuses one loss."""

    def __init__(self, diffs: list[Diff]) -> None:
        self._diffs = [diff for diff in diffs if is_source(diff.path) or diff.path.endswith(_SETTINGS)]

    @cached_property
    def lines(self) -> Counter[str]:
        return Counter(line.strip() for diff in self._diffs for line in diff.added.lines.values())

    @cached_property
    def names(self) -> Counter[str]:
        return Counter(name for diff in self._diffs for name in _new_names(diff))


def large_deletion(diffs: list[Diff]) -> Iterator[RuleWarning]:
    arrivals = _Arrivals(diffs)
    for diff in diffs:
        if not (is_product(diff.old_path) or _are_settings_cut_short(diff)):
            continue
        if language_of(diff.old_path) and not is_source(diff.path) and not diff.after.startswith("#!"):
            diff = diff.emptied()  # `a.py.bak` is no part of the program
        if not diff.removed.lines:
            continue
        gone = definitions(diff.old_path, diff.removed.lines.items())
        gained = definitions(diff.path, diff.added.lines.items())
        vanished = [name for name in gone if name not in gained and not arrivals.names[name]]
        if vanished:
            still_here = definitions(diff.path, enumerate(diff.new_lines))
            heads = set(map(_head, diff.added.lines.values()))  # a signature that is now wrapped still starts alike
            vanished = [n for n in vanished if n not in still_here and _head(diff.removed.lines[gone[n]]) not in heads]
        total = len(diff.old_lines) - (diff.old_lines[-1] == "")
        lost = _lost_lines(diff, arrivals) if is_large(len(diff.removed.lines), total) else 0
        if is_large(lost, total):
            message = f"The file loses {lost} of its {total} lines"
        elif loses_half(diff, len(vanished) - len(gained.keys() - gone.keys())) or (
            loses_half(diff, len(vanished)) and _is_overwritten(diff)
        ):
            message = "The file loses at least half of its definitions"
        else:
            continue
        message += f". Gone: {listed(showable(vanished))}." if vanished else "."
        old_line = gone[vanished[0]] if vanished else max(diff.edits, key=lambda edit: len(edit.removed)).removed[0] + 1
        yield RuleWarning("large_deletion", Risk.HIGH, Axis.BLAST_RADIUS, diff.path, message, None, old_line, vanished)


def _are_settings_cut_short(diff: Diff) -> bool:
    """Data comes and goes in bulk. A long file that people write by hand does not lose most of itself."""
    is_by_hand = diff.path.endswith(_SETTINGS) and not (is_lock(diff.path) or is_test(diff.path) or is_aside(diff.path))
    return (
        is_by_hand
        and bool(diff.after)
        and len(diff.old_lines) - len(diff.new_lines) >= max(MANY_LINES, SHARE * len(diff.old_lines))
    )


def _is_overwritten(diff: Diff) -> bool:
    """So little is left that its new definitions are not the old ones under other names."""
    kept = set(map(str.strip, diff.added.lines.values()))
    lost = sum(is_code(line) and line.strip() not in kept for line in diff.removed.lines.values())
    return lost >= FEW_LINES and lost >= _MOST * sum(map(is_code, diff.old_lines))


def _head(line: str) -> str:
    return line.partition("(")[0].strip()


def is_large(lost: int, total: int) -> bool:
    return lost >= MANY_LINES or (lost >= FEW_LINES and lost >= SHARE * total)


def loses_half(diff: Diff, lost: int) -> bool:
    """`lost` is net of renames. One definition of two is too few to call large."""
    return lost >= 2 and 2 * lost >= len(definitions(diff.old_path, enumerate(diff.old_lines)))


def _lost_lines(diff: Diff, arrivals: _Arrivals) -> int:
    removed, added = (Counter(map(str.strip, side.lines.values())) for side in (diff.removed, diff.added))
    lost, written = removed - added, added - removed
    moved = lost & arrivals.lines
    arrivals.lines.subtract(moved)
    lost -= moved
    if _characters(written) >= 0.9 * _characters(lost) > 0:
        return 0  # the same code on fewer lines
    # Comments and blank lines cannot make up for code, or commenting a file out would lose nothing.
    code = sum(n for line, n in lost.items() if is_code(line)) - sum(n for line, n in written.items() if is_code(line))
    return max(code, lost.total() - written.total())


def _characters(lines: Counter[str]) -> int:
    return sum(n * len(line.replace(" ", "")) for line, n in lines.items() if is_code(line))


def _new_names(diff: Diff) -> set[str]:
    added = definitions(diff.path, diff.added.lines.items())
    return added.keys() - definitions(diff.old_path, diff.removed.lines.items()).keys()
