"""SARIF 2.1.0."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from runner.model.run import Run
from runner.reports.outcome import JobOutcome, job_outcome
from runner.reports.remarks import Remark, remarks


def sarif(run: Run) -> dict[str, Any]:
    found = list(remarks(run))
    rules = [{"id": rule} for rule in dict.fromkeys(remark.rule for remark in found)]
    return {
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "AIVP", "version": version("aivp-tui"), "rules": rules}},
                "invocations": [{"executionSuccessful": job_outcome(run) is not JobOutcome.ENVIRONMENT}],
                "results": [_result(remark, run) for remark in found],
                "properties": {"run": run.id, "state": run.state, "reasons": list(run.reasons), "risk": run.risk.level},
            }
        ],
    }


def _result(remark: Remark, run: Run) -> dict[str, Any]:
    # Braces are placeholders in a SARIF message, and square brackets make links.
    text = remark.message.translate(str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"}))
    # GitHub refuses a result without a place, so one about the whole change is put on its first file.
    path = remark.path or (run.files[0].path if run.files else ".")
    place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": max(1, remark.line or 1)}}
    return {
        "ruleId": remark.rule,
        "level": remark.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }
