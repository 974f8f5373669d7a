"""The object that each role answers with: its schema for a model, and its validation."""

from typing import Annotated, Any, Literal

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


AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
DroppedIfInvalid = WrapValidator(_or_none)
Level = Annotated[Literal["low", "medium", "high"], AnyCase]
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
    severity: Annotated[Literal["critical", "major", "minor"], AnyCase]
    file: Annotated[Text | None, DroppedIfInvalid] = None
    line: Annotated[Annotated[int, Field(ge=1, le=10**9)] | None, DroppedIfInvalid] = None
    message: Text = ""
    repro: Annotated[Text | None, DroppedIfInvalid] = None


class Answer(Lenient):
    summary: Annotated[Text | None, DroppedIfInvalid] = None
    conflict: Annotated[Conflict | None, DroppedIfInvalid] = None


class Review(Answer):
    findings: list[Finding] = []
    verdict: Annotated[Literal["pass", "fail"], AnyCase]
    risk: Level


class Judgement(Answer):
    security: Level
    business_impact: Level
    blast_radius: Level
    reversibility: Level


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
    answer = Answer.model_validate(data or {})
    summary, conflict = answer.summary or "", _conflict(answer.conflict)

    def unreadable(why: str) -> Reply:
        problem = f"{name} gave no usable answer: {why}. Its log shows what it said."
        return Reply(Outcome.UNREADABLE, problem, summary=summary, conflict=conflict)

    if data is None and not role.writes:
        return unreadable("its output does not end in a complete JSON object")
    try:
        review = _review(Review.model_validate(data)) if role is Role.REVIEW else None
        judgement = _judgement(Judgement.model_validate(data)) if role is Role.JUDGE else None
    except ValidationError as error:
        first = error.errors()[0]
        return unreadable(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}")
    if review and review.verdict == "fail" and not review.findings:
        return unreadable("it failed the change without a finding")
    return Reply(Outcome.ANSWERED, summary=summary, review=review, judgement=judgement, conflict=conflict)


def _conflict(claim: Conflict | None) -> verdict.Conflict | None:
    if claim is None:
        return None
    return verdict.Conflict(claim.question, [verdict.Side(side.source, side.quote) for side in claim.sides])


def _review(review: Review) -> verdict.Review:
    findings = [verdict.Finding(**finding.model_dump()) for finding in review.findings]
    return verdict.Review(review.verdict, Risk(review.risk.upper()), findings)


def _judgement(judgement: Judgement) -> dict[Axis, Risk]:
    return {axis: Risk(getattr(judgement, axis).upper()) for axis in Axis if axis is not Axis.CORRECTNESS}
