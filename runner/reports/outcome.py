"""Sorts a resting run by who has to act: nobody, the author, an approver, or whoever keeps the machine."""

from enum import StrEnum

from runner.model.run import Reason, Run


class JobOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SIGN_OFF = "sign_off"
    ENVIRONMENT = "environment"

    @property
    def headline(self) -> str:
        return _HEADLINES[self]


_HEADLINES = {
    JobOutcome.PASSED: "Passed",
    JobOutcome.FAILED: "Failed",
    JobOutcome.SIGN_OFF: "Needs sign-off",
    JobOutcome.ENVIRONMENT: "Broken environment",
}
_FAULTS = {Reason.GATES_FAILED, Reason.REVIEW_FAILED, Reason.PAID_RETRY, Reason.SPEC_CONFLICT, Reason.NO_CHANGE}
_OUTAGES = {Reason.ENVIRONMENT, Reason.INTERRUPTED, Reason.BUDGET}


def job_outcome(run: Run) -> JobOutcome:
    if run.state.accepted:
        return JobOutcome.PASSED
    if run.reasons.keys() & _FAULTS or not run.reasons:
        return JobOutcome.FAILED
    return JobOutcome.ENVIRONMENT if run.reasons.keys() & _OUTAGES else JobOutcome.SIGN_OFF
