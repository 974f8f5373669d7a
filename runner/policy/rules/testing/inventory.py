"""All the test code on one side of a change, since a test may lean on, or move to, another file."""

import re
from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from runner.policy.rules.testing.parts import Part, Skip, Step, words_in
from runner.policy.rules.testing.suite import Suite


class Inventory:
    def __init__(self, suites: list[Suite]) -> None:
        self._parts = [part for suite in suites for part in suite.parts.values()]
        # A helper defined inside a test is that test's alone.
        self._helpers = {
            (part.parent if part.parent.kind == "test" else None, part.title): part
            for part in self._parts
            if part.kind == "helper" and part.parent
        }

    @cached_property
    def keys(self) -> Counter[str]:
        return Counter(key for part in self._parts for key in part.body)

    @cached_property
    def assertion_count(self) -> int:
        return sum(len(part.assertions) for part in self._running)

    @cached_property
    def values(self) -> set[str]:
        return {value for part in self._running for value in part.values}

    @cached_property
    def called(self) -> set[str]:
        """What assertions call, and so what is tested."""
        return {name for part in self._parts for step in part.assertions for name in step.calls}

    @cached_property
    def _running(self) -> list[Part]:
        return [part for part in self._parts if part.kind == "test" and not self.skips(part)]

    @cached_property
    def bodies(self) -> set[tuple[tuple[str, ...], int]]:
        """Of the tests that run, each with its hurdles."""
        return {(part.body, part.hurdles) for part in self._running}

    @cached_property
    def hurdles(self) -> dict[str, int]:
        """The fewest that stand before each assertion, in the tests that run."""
        steps = sorted((step for part in self._running for step in part.assertions), key=lambda step: -step.hurdles)
        return {step.key: step.hurdles for step in steps}

    @cached_property
    def _copies(self) -> Counter[Hashable]:
        return Counter(map(_all_but_the_name, self._running))

    def has_twin(self, part: Part) -> bool:
        return self._copies[_all_but_the_name(part)] > 1

    def helpers(self, part: Part) -> list[Part]:
        """Those that it names, in its body or as fixtures."""
        words = sorted(part.words | words_in(part.heading) - {part.title})
        return [each for word in words if (each := self._helpers.get((part, word)) or self._helpers.get((None, word)))]

    def assertions(self, part: Part) -> list[Step]:
        """A call of a helper that asserts is an assertion."""
        names = {helper.title for helper in self.helpers(part) if helper.assertions}
        calls = [step for step in part.steps if names and names & step.calls]
        return part.assertions + calls

    def skips(self, part: Part) -> list[Skip]:
        if part.kind != "test":
            return part.skips
        return [skip for each in (*part.lineage(), *self.helpers(part)) for skip in each.skips]


def _all_but_the_name(part: Part) -> Hashable:
    return part.parent, part.body, re.sub(r'"[^"]*"', "", part.heading.replace(part.title, ""))
