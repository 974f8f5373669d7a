"""What a change does to the code under test, which tells why a test of that code was changed."""

import re
from bisect import bisect_right
from functools import cached_property

from runner.policy.rules.languages import definitions
from runner.policy.rules.lines import Diff, is_code
from runner.policy.rules.outline import readable
from runner.policy.rules.paths import is_product
from runner.policy.rules.testing.parts import Part, name_words, words_in


class Subjects:
    def __init__(self, diffs: list[Diff]) -> None:
        self._diffs = [diff for diff in diffs if is_product(diff.old_path) or is_product(diff.path)]

    @cached_property
    def edited(self) -> set[str]:
        """The definitions of the base in which an edit begins, and that stay where they were."""
        names = set()
        for diff in (each for each in self._diffs if each.path == each.old_path):
            kept = definitions(diff.path, enumerate(diff.new_lines))
            starts = sorted((at, name) for name, at in definitions(diff.old_path, enumerate(diff.old_lines)).items())
            for edit in diff.edits:
                first = next((i for i in edit.removed if is_code(diff.old_lines[i])), edit.removed.start - 1)
                index = bisect_right(starts, first, key=lambda start: start[0])
                if index and starts[index - 1][1] in kept and (edit.added or first in edit.removed):
                    names.add(starts[index - 1][1])
        return names

    @cached_property
    def _retired(self) -> set[str]:
        """Definitions that are gone for good. None is if the change defines anything, which might be its new name."""
        names = set()
        for diff in self._diffs:
            old = definitions(diff.old_path, enumerate(diff.old_lines)).keys()
            new = definitions(diff.path, enumerate(diff.new_lines)).keys()
            if new - old:
                return set()
            if 2 * len(old - new) < len(old):  # to lose more is to gut the file
                names |= old - new
        return names - {word for diff in self._diffs for word in re.findall(r"\w+", diff.added.text)}

    def went_with_its_code(self, path: str, part: Part) -> bool:
        """It is named after a retired definition, uses it, and uses nothing else that was edited."""
        used = self._retired & words_in(readable(part.text))
        label = f" {' '.join(name_words(f'{path} {part.name}'))} "
        is_named = any(f" {' '.join(name_words(name))} " in label for name in used)
        return is_named and part.words.isdisjoint(self.edited)
