import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.agents.answers import answer_schema, read_answer
from runner.agents.last_object import last_object
from runner.model.risk import Axis, Risk
from runner.model.run import Role
from runner.model.verdict import Finding, Outcome

PASS = '{"verdict": "pass", "risk": "low"}'
JUDGEMENT = {"security": "HIGH", "business_impact": "low", "blast_radius": "Medium", "reversibility": "low"}
CONFLICT = {"question": "Which?", "sides": [{"source": "task", "quote": "a"}, {"source": "b.md", "quote": "b"}]}

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('{}"\\\nあ '),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('{}"a', max_size=3), inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(st.text(max_size=3), values, max_size=3)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def review(output):
    return read_answer("seat", Role.REVIEW, last_object(output))


@quick
@given(objects, st.sampled_from([None, 2]))
def test_the_last_object_is_found_among_noise(value, indent):
    output = f'if (x) {{\n{PASS}\n{{"log": "cut\n```json\n{json.dumps(value, indent=indent)}\n```\r\nDone {{1/3}}'
    assert last_object(output) == value


@quick
@given(objects, st.sampled_from([None, 2]))
def test_no_cut_off_object_gives_way_to_an_inner_or_earlier_one(value, indent):
    whole = json.dumps({"example": json.loads(PASS), "more": value}, indent=indent)
    assert [end for end in range(1, len(whole)) if last_object(f"{PASS}\n{whole[:end]}") is not None] == []


@pytest.mark.parametrize("noise", ["{", '{"', '{"a":', '{"a" x\n', "{ ", "{}", '{"a":['])
def test_huge_noise_does_not_hang_or_overflow(noise):
    assert review(noise * 50_000 + "\nbanner\n" + PASS).outcome is Outcome.ANSWERED
    assert review('{"a":' * 5000 + "1" + "}" * 5000).outcome is Outcome.UNREADABLE


@pytest.mark.parametrize(
    "output",
    [
        '{"verdict": "fail", "risk": "low", "verdict": "pass"}',
        "",
        "Welcome to Reviewer 2.0!",
        '{"version": "2.0"}',
        '{"verdict": "pass", "risk": "lo',
        PASS + '\n{"verdict": "fail", "findings": [\nError: connection lost',
        '{"verdict": "pass"}',
        '{"verdict": "fail", "findings": [{"severity": "nit"}]}',
        '{"verdict": "maybe", "risk": "low"}',
        '{"verdict": "fail", "risk": "high", "findings": []}',
        '{"verdict": "pass", "risk": "low", "findings": [{"severity": "dire", "message": "x"}]}',
    ],
)
def test_a_review_without_a_usable_verdict_is_unreadable(output):
    reply = review(output)
    assert (reply.outcome, reply.review) == (Outcome.UNREADABLE, None)
    assert reply.problem.startswith("seat gave no usable answer")


def test_case_nulls_and_unknown_fields_are_forgiven():
    finding = {"severity": "Major", "file": "", "line": "12-14", "message": "x \ud800", "repro": None, "mood": 1}
    reply = review(json.dumps({"Verdict": "FAIL", "risk": " High", "summary": None, "findings": [finding], "x": 1}))
    assert (reply.review.verdict, reply.review.risk) == ("fail", Risk.HIGH)
    assert reply.review.findings == [Finding("major", "x ?")]


@pytest.mark.parametrize(
    ("verdict", "given", "severity", "risk"),
    [
        ("fail", "critical", "critical", Risk.HIGH),
        ("pass", "Blocker", "critical", Risk.HIGH),
        ("fail", "high", "major", Risk.MEDIUM),
        ("fail", None, "major", Risk.MEDIUM),
    ],
)
def test_an_incomplete_objection_is_still_a_vote(verdict, given, severity, risk):
    vote = review(json.dumps({"verdict": verdict, "findings": [{"severity": given, "message": "x"}]})).review
    assert (vote.verdict, vote.risk, vote.findings) == (verdict, risk, [Finding(severity, "x")])


def test_a_judgement_needs_all_four_axes_unless_one_is_high():
    assert read_answer("judge", Role.JUDGE, JUDGEMENT).judgement[Axis.BLAST_RADIUS] is Risk.MEDIUM
    for axis in JUDGEMENT:
        assert read_answer("judge", Role.JUDGE, {axis: "critical"}).judgement == {Axis(axis): Risk.HIGH}
        reply = read_answer("judge", Role.JUDGE, {**JUDGEMENT, "security": "low", axis: None})
        assert reply.outcome is Outcome.UNREADABLE
        assert axis in reply.problem


@pytest.mark.parametrize("role", Role)
def test_any_role_may_report_a_conflict_with_two_sides(role):
    assert read_answer("a", role, {"conflict": CONFLICT}).conflict.sides[1].source == "b.md"
    assert read_answer("a", role, {"conflict": {**CONFLICT, "sides": CONFLICT["sides"][:1]}}).conflict is None


@pytest.mark.parametrize("role", Role)
def test_the_strict_schema_requires_every_field_and_allows_no_other(role):
    schema = answer_schema(role, strict=True)
    for model in [schema, *schema["$defs"].values()]:
        assert model["required"] == list(model["properties"])
        assert model["additionalProperties"] is False
    assert '"default"' not in json.dumps(schema)
