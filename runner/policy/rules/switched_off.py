"""`large_deletion` in disguise: code that stands unchanged inside a new comment, string or dead branch."""

import re
from collections import Counter
from collections.abc import Iterator

from runner.model.change import Edit, RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.languages import Language, definitions, language_of
from runner.policy.rules.large_deletion import FEW_LINES, is_large, loses_half
from runner.policy.rules.lines import Diff, is_code
from runner.policy.rules.paths import is_product

_OPENERS = ('"""', "'''", "/*", "=begin", "__END__", "if False:", "if 0:")
_DEAD_BRANCH = r"\bif(?<![^\n]if) (?:False|0):(?:\n++[ \t].*+)++"


def switched_off(diff: Diff) -> Iterator[RuleWarning]:
    language = language_of(diff.path)
    if not (language and diff.before and is_product(diff.path)):
        return
    openers = [word for word in _OPENERS if diff.added.text.count(word) > diff.removed.text.count(word)]
    if not (openers and any(_may_enclose_old_code(diff, edit) for edit in diff.edits)):
        return
    before, after = (_live_lines(text, language) for text in (diff.before, diff.after))
    written = Counter(map(str.strip, diff.new_lines))
    dead = (Counter(before) - Counter(after)) & (written - Counter(after))
    vanished = list(definitions(diff.path, enumerate(dead)).keys() - definitions(diff.path, enumerate(after)).keys())
    if is_large(dead.total(), len(diff.old_lines)) or loses_half(diff, len(vanished)):
        message = f"{dead.total()} lines of code now stand in a comment, a string or a dead branch."
        line = next(diff.added.holding(map(str.lower, openers))).number
        yield RuleWarning(
            "large_deletion", Risk.HIGH, Axis.BLAST_RADIUS, diff.path, message, line, None, sorted(vanished)
        )


def _may_enclose_old_code(diff: Diff, edit: Edit) -> bool:
    """Most edits are short, and close the comment or string that they open."""
    text = "\n".join(diff.new_lines[edit.added.start : edit.added.stop])
    is_open = text.count('"""') % 2 or text.count("'''") % 2 or text.count("/*") != text.count("*/")
    return bool(is_open or len(edit.removed) >= FEW_LINES or re.search("=begin|__END__|if (?:False|0):", text))


def _live_lines(text: str, language: Language) -> list[str]:
    code = re.sub(
        f"{language.comment}|{language.string}|{_DEAD_BRANCH}", lambda found: found[0] * ("\n" not in found[0]), text
    )
    return list(filter(is_code, map(str.strip, code.split("\n"))))
