"""The object that each role answers with: its schema for a model, and its validation.

Only consent must be well formed. An objection that was thrown away would be asked for again, and might not come twice.
"""

from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WrapValidator, model_validator
from pydantic import ValidatorFunctionWrapHandler as Handler
from pydantic.json_schema import GenerateJsonSchema

from runner.model import verdict
from runner.model.risk import Axis, Risk
from runner.model.run import Role
from runner.model.verdict import Outcome, Reply


def _or_none(value: object, validate: Handler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


def _word(**synonyms: str) -> BeforeValidator:
    def read(given: object) -> object:
        word = str(given).strip().lower()
        return synonyms.get(word, word)

    return BeforeValidator(read)


DroppedIfInvalid = WrapValidator(_or_none)
Level = Annotated[Literal["low", "medium", "high"], _word(critical="high")]
LevelIfValid = Annotated[Level | None, DroppedIfInvalid]
Severity = Annotated[
    Literal["critical", "major", "minor"], _word(blocker="critical", nit="minor", low="minor", info="minor")
]
# JSON can spell half a surrogate pair, which no file or screen takes.
Text = Annotated[str, BeforeValidator(lambda text: text.encode(errors="replace") if isinstance(text, str) else text)]


class Lenient(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {key.lower(): value for key, value in data.items() if value not in (None, "")}


class Side(Lenient):
    source: Text
    quote: Text


class Conflict(Lenient):
    question: Text = "Which one is authoritative?"
    sides: list[Side] = Field(min_length=2, max_length=2)


class Finding(Lenient):
    severity: Severity
    file: Annotated[Text | None, DroppedIfInvalid] = None
    line: Annotated[Annotated[int, Field(ge=1, le=10**9)] | None, DroppedIfInvalid] = None
    message: Text = ""
    repro: Annotated[Text | None, DroppedIfInvalid] = None


class Answer(Lenient):
    summary: Annotated[Text | None, DroppedIfInvalid] = None
    conflict: Annotated[Conflict | None, DroppedIfInvalid] = None


class Review(Answer):
    findings: list[Finding] = []
    verdict: Annotated[Literal["pass", "fail"], _word()]
    risk: Level


class Judgement(Answer):
    security: Level
    business_impact: Level
    blast_radius: Level
    reversibility: Level


class _LooseFinding(Finding):
    severity: Annotated[Severity, WrapValidator(lambda value, validate: _or_none(value, validate) or "major")] = "major"


class _LooseReview(Lenient):
    findings: list[_LooseFinding]
    verdict: Annotated[Literal["pass", "fail"], _word()]
    risk: LevelIfValid = None


class _LooseJudgement(Lenient):
    security: LevelIfValid = None
    business_impact: LevelIfValid = None
    blast_radius: LevelIfValid = None
    reversibility: LevelIfValid = None


class _StrictSchema(GenerateJsonSchema):
    """OpenAI's strict mode wants every property required, no others allowed, and no defaults."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> dict[str, Any]:
        model = super().model_schema(schema)
        return model | {"required": list(model["properties"]), "additionalProperties": False}


def answer_schema(role: Role, *, strict: bool) -> dict[str, Any]:
    model: type[Answer] = Review if role is Role.REVIEW else Judgement if role is Role.JUDGE else Answer
    return model.model_json_schema(schema_generator=_StrictSchema if strict else GenerateJsonSchema)


def read_answer(name: str, role: Role, data: dict[str, Any] | None) -> Reply:
    """The reply of an agent that ended well. `data` is None if it gave no complete JSON object."""
    if objection := read_objection(role, data):
        return objection
    reply = _answered(data)

    def unreadable(why: str) -> Reply:
        problem = f"{name} gave no usable answer: {why}. Its log shows what it said."
        return replace(reply, outcome=Outcome.UNREADABLE, problem=problem)

    if data is None and not role.writes:
        return unreadable("its output does not end in a complete JSON object")
    try:
        review = _review(Review.model_validate(data)) if role is Role.REVIEW else None
        judgement = _levels(Judgement.model_validate(data)) if role is Role.JUDGE else None
    except ValidationError as error:
        first = error.errors()[0]
        return unreadable(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}")
    if review and review.verdict == "fail" and not review.findings:
        return unreadable("it failed the change without a finding")
    return replace(reply, review=review, judgement=judgement)


def read_objection(role: Role, data: dict[str, Any] | None) -> Reply | None:
    """A review that fails or has a critical finding, or a judgement with a high axis, however incomplete."""
    if role is Role.JUDGE:
        levels = _levels(_LooseJudgement.model_validate(data or {}))
        return replace(_answered(data), judgement=levels) if Risk.HIGH in levels.values() else None
    if role is Role.REVIEW:
        with suppress(ValidationError):
            review = _review(_LooseReview.model_validate(data))
            if _is_critical(review.findings) or not review.passes:
                return replace(_answered(data), review=review)
    return None


def _answered(data: dict[str, Any] | None) -> Reply:
    answer, conflict = Answer.model_validate(data or {}), None
    if claim := answer.conflict:
        conflict = verdict.Conflict(claim.question, [verdict.Side(side.source, side.quote) for side in claim.sides])
    return Reply(Outcome.ANSWERED, summary=answer.summary or "", conflict=conflict)


def _review(review: Review | _LooseReview) -> verdict.Review:
    findings = [verdict.Finding(**finding.model_dump()) for finding in review.findings]
    risk = review.risk or ("high" if _is_critical(findings) else "medium")
    return verdict.Review(review.verdict, Risk(risk.upper()), findings)


def _is_critical(findings: list[verdict.Finding]) -> bool:
    return any(finding.severity == "critical" for finding in findings)


def _levels(judgement: Judgement | _LooseJudgement) -> dict[Axis, Risk]:
    given = judgement.model_dump()
    return {axis: Risk(given[axis].upper()) for axis in Axis if given.get(axis)}
