"""Reads the events of `codex exec --json`, and the token counts in its session file."""

import asyncio
import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

from runner.agents.agent import Request
from runner.agents.last_object import last_object
from runner.agents.transcript import Event, Transcript
from runner.config.schema import Price
from runner.model.verdict import Usage
from runner.process.launcher import Launcher

_POLL_SECONDS = 0.25
_VERBS = {"add": "Write", "update": "Edit", "delete": "Delete"}


class CodexTranscript(Transcript):
    def __init__(
        self, name: str, request: Request, launcher: Launcher, price: Price | None, state: Path, model: str | None
    ) -> None:
        super().__init__(name, request, launcher, price)
        self._state = state
        self._model = model
        self._thread = ""
        self._session: Path | None = None
        self._session_read = 0

    def on_event(self, event: Event) -> None:
        match event["type"]:
            case "thread.started":
                self._thread = event["thread_id"]
            case "item.started" if event["item"]["type"] == "command_execution":
                self._go_on()
                self.ran(_without_shell(event["item"]["command"]))
            case "item.completed":
                self._on_item(event["item"])
            case "error":  # may be a retry
                self.error = event["message"]
                self.note(self.error)
            case "turn.failed":
                self.error = event["error"]["message"]
            case "turn.completed":
                self.finished = True
                self.read_usage()
                if not self.meter.total.tokens:  # the session file is an internal format, and may be turned off
                    self._count("turn", event["usage"], self._model)
            case "turn.started" | "item.started" | "item.updated":
                pass
            case kind:
                self.unknown(kind)

    def _on_item(self, item: Event) -> None:
        self.spoke = self.spoke or item["type"] != "error"
        match item["type"]:
            case "agent_message":
                self._tell_progress()
                self.answer = last_object(item["text"])
                if self.answer is None or not item["text"].lstrip().startswith("{"):
                    self.say(item["text"])
            case "reasoning":
                self.say(item["text"])
            case "command_execution":
                self.output(item["aggregated_output"])
                if item["exit_code"]:
                    self.output(f"Exit code {item['exit_code']}")
            case "file_change":
                self._go_on()
                for change in item["changes"]:
                    verb = _VERBS.get(change["kind"], "Edit") if item["status"] == "completed" else "Failed to edit"
                    self.touched(verb, change["path"])
            case "todo_list":
                self.output("\n".join(step["text"] for step in item["items"]), "- ")
            case "web_search":
                self.note(f"Search the web for {item['query']}")
            case "mcp_tool_call":
                self.note(f"Use {item['tool']} of {item['server']}")
            case "error":  # a warning
                self.note(item["message"])
            case kind:
                self.unknown(kind)

    def _go_on(self) -> None:
        """The model acts, so what it said before was not its answer."""
        self.spoke = True
        self._tell_progress()
        self.read_usage()
        self.check_money()

    def _tell_progress(self) -> None:
        """Under a schema, even remarks on the way come as answers."""
        if self.answer:
            self.say(str(self.answer.get("summary") or ""))
        self.answer = None

    async def follow_usage(self) -> None:
        """Stdout tells the tokens only at the end, and not at all for a turn that fails."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            self.read_usage()

    def read_usage(self) -> None:
        if self._thread and not self._session:
            self._session = next(self._state.glob(f"sessions/*/*/*/rollout-*-{self._thread}.jsonl"), None)
        if not self._session:
            return
        with suppress(OSError, ValueError, LookupError, TypeError), self._session.open("rb") as session:
            session.seek(self._session_read)
            while (line := session.readline()).endswith(b"\n"):
                self._session_read += len(line)
                if b'"type":"token_usage_record"' in line:
                    record = json.loads(line)["payload"]
                    self.spoke = True
                    self.check_money()  # some tool calls leave no event, but the next request shows them
                    self._count(record["response_id"], record["usage"], record["model"])

    def _count(self, request_id: str, tokens: Event, model: str | None) -> None:
        usage = Usage(tokens["input_tokens"], tokens["cached_input_tokens"], tokens["output_tokens"], model=model)
        self.meter.count(request_id, usage, tokens.get("cache_write_input_tokens", 0))


def _without_shell(command: str) -> str:
    wrapped = re.fullmatch(r"\S*sh -l?c (.+)", command, re.S)
    return " ".join(shlex.split(wrapped[1])) if wrapped else command
