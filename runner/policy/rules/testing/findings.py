"""The kinds of harm that can come to a test."""

from enum import Enum
from typing import NamedTuple


class Harm(Enum):
    """Each value goes before the names of the tests."""

    REMOVED = "Tests were removed, or are no longer found"
    SKIPPED = "Tests are now skipped, or expected to fail"
    UNFOUND = "Tests now stand where the runner may not reach them"
    REDEFINED = "A later definition of the same name replaces these tests"
    FOCUSED = "A test is singled out, so the others do not run"
    ROWS = "Rows of test data were removed"
    HINDERED = "Assertions now follow a condition or an early exit, or their failure is caught"
    EMPTIED = "Every assertion was removed or made trivial"
    TRIVIAL = "Assertions now hold whatever the code does"
    COPIED = "Tests now only repeat another test"
    THINNED = "Assertions were removed"
    LOOSENED = "Exact assertions were replaced by looser ones"
    STAND_IN = "A stand-in replaces what was being tested"
    RETIRED = "Tests were removed together with the code that they tested"
    EDITED = "Assertions, expected values or the conditions of a skip were edited"
    REARRANGED = "What existing tests do before they assert was edited"


class Finding(NamedTuple):
    harm: Harm
    line: int | None = None
    old_line: int | None = None
