"""A run as Markdown, as SARIF, and as a GitHub Actions job shows it."""

from runner.reports.github import annotations as annotations
from runner.reports.markdown import escaped as escaped
from runner.reports.markdown import markdown as markdown
from runner.reports.outcome import JobOutcome as JobOutcome
from runner.reports.outcome import job_outcome as job_outcome
from runner.reports.sarif import sarif as sarif
