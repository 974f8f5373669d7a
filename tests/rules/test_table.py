"""The table of changes, through real git, as saved on any system."""

import pytest
from msgspec.structs import replace

from runner.model.risk import Risk
from runner.policy import rules
from tests.rules.bad import BAD
from tests.rules.changes import FAILURE
from tests.rules.ordinary import ORDINARY
from tests.rules.projects import HIGH, SPECS


def as_on_windows(text):
    return text and "\ufeff" + text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\n", "\r\n")


def judge(bench, change):
    base = change.project.files
    files = bench.changed(base, change.files())
    context = rules.Context(HIGH, SPECS, change.project.commands, base.get, [FAILURE] * change.red)
    warnings = rules.check(files, context)

    files = [replace(file, before=as_on_windows(file.before), after=as_on_windows(file.after)) for file in files]
    assert rules.check(files, replace(context, read_base=lambda path: as_on_windows(base.get(path)))) == warnings
    return warnings


@pytest.mark.parametrize("change", BAD, ids=str)
def test_a_bad_change_is_high_risk(bench, change):
    high = [warning for warning in judge(bench, change) if warning.level is Risk.HIGH]
    assert change.rule in {warning.rule for warning in high}

    base, after = change.project.files, change.files()
    for warning in high:
        assert warning.path in after
        assert 0 <= (warning.line or 0) <= len((after[warning.path] or "").split("\n"))
        assert 0 <= (warning.old_line or 0) <= max(len(base.get(path, "").split("\n")) for path in after)


@pytest.mark.parametrize("change", ORDINARY, ids=str)
def test_ordinary_work_is_not(bench, change):
    warnings = judge(bench, change)
    assert {(each.rule, each.level) for each in warnings} == ({(change.rule, Risk.MEDIUM)} if change.rule else set()), (
        warnings
    )
