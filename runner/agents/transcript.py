"""Follows a vendor CLI's JSON events: logs them as prose, commands and edits, and keeps what the reply needs."""

import asyncio
import json
import textwrap
from abc import ABC, abstractmethod
from typing import Any

from runner.agents.agent import Request
from runner.agents.failures import out_of_money
from runner.agents.meter import Meter
from runner.config.schema import Price
from runner.model.verdict import Reply, Usage
from runner.process.launcher import Launcher

Event = dict[str, Any]


class Transcript(ABC):
    def __init__(self, name: str, request: Request, launcher: Launcher, price: Price | None) -> None:
        self.name = name
        self.request = request
        self.meter = Meter(price, request.on_usage)
        self.spoke = False  # the model gave some output
        self.finished = False  # the CLI said that it ended well
        self.answer: Event | None = None
        self.error = ""  # why it failed, in the CLI's words
        self.status: int | None = None  # of the HTTP request that failed
        self.stopped: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._launcher = launcher

    @abstractmethod
    def on_event(self, event: Event) -> None:
        """May raise on a shape that it does not expect."""

    @property
    def usage(self) -> Usage:
        return self.meter.total

    def on_line(self, line: str) -> None:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            self.say(line)
            return
        try:
            self.on_event(event)
        except (LookupError, TypeError, AttributeError, ValueError):  # a newer CLI must not end a paid call
            self.unknown(event.get("type") if isinstance(event, dict) else event)

    def stop(self, reply: Reply) -> None:
        """End the call now, with this reply."""
        if not self.stopped.done():
            self.stopped.set_result(reply)

    def say(self, text: str) -> None:
        if text := text.rstrip():
            self._launcher.append(self.request.log, text + "\n")

    def note(self, text: str) -> None:
        self.say(f"· {text}")

    def unknown(self, kind: object) -> None:
        self.note(f"Unknown event: {kind}")

    def ran(self, command: str) -> None:
        self.say(f"$ {command}")

    def output(self, text: str, mark: str = "") -> None:
        masked = self._launcher.masker.mask(text)  # first, since the marks would hide a key of many lines
        self.say(textwrap.indent(masked, f"  {mark}"))

    def touched(self, verb: str, path: str) -> None:
        self.note(f"{verb} {path.removeprefix(f'{self.request.cwd}/')}")

    def tell(self, reply: Reply) -> None:
        """Log how the call ended."""
        self.say(reply.summary)
        if review := reply.review:
            self.note(f"Verdict: {review.verdict}, risk {review.risk}")
            for finding in review.findings:
                place = ":".join(str(part) for part in (finding.file, finding.line) if part)
                self.output(f"{finding.severity} {place}: {finding.message}")
        for axis, level in (reply.judgement or {}).items():
            self.note(f"{axis.replace('_', ' ').capitalize()}: {level}")
        if reply.conflict:
            self.note(f"Conflict: {reply.conflict.question}")
            for side in reply.conflict.sides:
                self.output(f"{side.source}: {side.quote}")
        self.say(reply.problem)

    def check_money(self) -> None:
        """Called when the model goes on working, since an answer that is paid for is worth keeping."""
        left, spent = self.request.usd_left, self.meter.total.usd
        if left is not None and spent is not None and spent >= left and not self.finished:
            self.stop(out_of_money(self.name))
