"""The sentence that goes with each reason for stopping."""

from runner.model.run import Attempt, Call, Run
from runner.model.verdict import GateResult, GateStatus, Tally
from runner.model.words import listed


def unstartable(gates: list[GateResult]) -> str:
    return " ".join(gate.problem for gate in gates)


def failed_calls(run: Run, calls: list[Call]) -> str:
    problems = [_named(run, call, call.reply.problem) for call in calls if call.reply]
    return " ".join(dict.fromkeys(problems))


def _named(run: Run, call: Call, problem: str) -> str:
    if call.seat is not None and len(run.plan.seats) > 1:
        return f"{run.plan.seats[call.seat].persona}: {problem}"
    return problem if call.agent in problem else f"{call.agent}: {problem}"


def no_change(run: Run, writer: Call | None) -> str:
    if writer is None or writer.reply is None:
        return "Nothing differs from the base."
    said = f" It said: {writer.reply.summary}" if writer.reply.summary else ""
    return " ".join([f"{writer.agent} left nothing changed.{said}", *(warning.message for warning in run.warnings)])


def gates_failed(run: Run, failed: list[GateResult], repeated: Attempt | None) -> str:
    names = [gate.name for gate in failed]
    before = [gate.name for gate in run.baseline or [] if gate.status is GateStatus.FAILED and gate.name in names]
    sentences = [f"Failing: {listed(names)}."]
    if before:
        sentences.append(f"Already failing before the change: {listed(before)}.")
    if repeated:
        sentences.append(f"The last fix came back to the files of attempt {repeated.number + 1}.")
    return " ".join(sentences)


def review_failed(votes: Tally) -> str:
    worst = min(votes.objections, key=lambda finding: finding.severity != "critical")
    score = f" {votes.noes}:{votes.ayes}" if votes.seats > 1 else ""
    return f"The review failed{score}. {worst.message}"


def no_progress(earlier: Attempt, votes: Tally) -> str:
    return f"The last fix came back to the files of attempt {earlier.number + 1}. {review_failed(votes)}"


def repros_fail(commands: list[str]) -> str:
    return f"A reviewer's command still shows the fault: {listed(commands, 2)}"


def no_majority(votes: Tally) -> str:
    if votes.seats == 1:
        return "The reviewer gave no verdict."
    return f"No majority of {votes.seats} seats: {votes.ayes} passed and {votes.noes} failed."
