"""Reads the events of `claude -p --output-format stream-json`."""

import re
from datetime import datetime

from msgspec.structs import replace

from runner.agents.agent import Request
from runner.agents.failures import out_of_money
from runner.agents.last_object import last_object
from runner.agents.meter import usd_of
from runner.agents.transcript import Event, Transcript
from runner.config.schema import Price
from runner.model.verdict import Outcome, Reply, Usage
from runner.process.launcher import Launcher

_ANSWER_TOOL = "StructuredOutput"
_HOOK_PREAMBLE = re.compile(r"\APreToolUse:\w+ hook error: \[.*?\]: ")
_UNEVENTFUL = {"status", "hook_response", "permission_denied", "thinking_tokens", "compact_boundary", "ui_invalidate"}


class ClaudeTranscript(Transcript):
    def __init__(self, name: str, request: Request, launcher: Launcher, price: Price | None) -> None:
        super().__init__(name, request, launcher, price)
        self._message: Event = {}  # the one that is streaming
        self._tools: dict[str, str] = {}  # those that are running, by the id of their use
        self._totals: Usage | None = None
        self._hook_ran = False
        self._limit = ""

    @property
    def usage(self) -> Usage:
        return self._totals or self.meter.total

    def on_event(self, event: Event) -> None:
        match event["type"]:
            case "system":
                self._on_system(event)
            case "stream_event":
                self._on_stream(event["event"])
            case "assistant" if event["message"].get("model") != "<synthetic>":  # those repeat the result's error
                self.spoke = True
                for block in event["message"]["content"]:
                    self._on_block(block)
            case "user":
                for block in event["message"]["content"]:
                    if isinstance(block, dict) and block["type"] == "tool_result":
                        self._on_tool_result(block)
            case "rate_limit_event":
                limit = event["rate_limit_info"]
                rejected = limit["status"] == "rejected" and limit.get("resetsAt")
                self._limit = f" (the usage limit resets at {_local_time(limit['resetsAt'])})" if rejected else ""
            case "result":
                self._on_result(event)
            case "assistant" | "tool_progress":
                pass
            case kind:
                self.unknown(kind)

    def _on_system(self, event: Event) -> None:
        match event["subtype"]:
            case "init":
                self.note(f"Claude Code {event.get('claude_code_version', '')} with {event['model']}")
            case "api_retry":
                self.note(f"Trying again after {event['error']} ({event['attempt']} of {event['max_retries']})")
            case "informational":
                self.note(event["content"])
            case "hook_started":
                self._hook_ran = True
            case "permission_denied" if self.request.hook and not self._hook_ran:
                problem = (
                    f"{self.name} did not run AIVP's guard, so it may do nothing. Check that managed settings allow "
                    "hooks, and that Claude Code is up to date."
                )
                self.stop(Reply(Outcome.UNAVAILABLE, problem))
            case kind if kind not in _UNEVENTFUL:
                self.unknown(kind)

    def _on_stream(self, event: Event) -> None:
        if event["type"] == "message_start":
            self._message = event["message"]
        elif event["type"] == "message_delta":
            self._message["usage"] |= {key: count for key, count in event["usage"].items() if count}
        else:
            return
        tokens = self._message["usage"]
        read, written = tokens.get("cache_read_input_tokens") or 0, tokens.get("cache_creation_input_tokens") or 0
        usage = Usage(tokens["input_tokens"] + read + written, read, tokens["output_tokens"])
        self.meter.count(self._message["id"], replace(usage, model=self._message["model"]), written)

    def _on_block(self, block: Event) -> None:
        if block["type"] == "text":
            self.say(block["text"])
        elif block["type"] == "tool_use" and block["name"] != _ANSWER_TOOL:
            self.check_money()
            self._tools[block["id"]] = block["name"]
            self._on_tool(block["name"], block["input"])

    def _on_tool(self, tool: str, given: Event) -> None:
        if tool == "Bash":
            self.ran(given["command"])
            return
        subject = next((given[key] for key in ("file_path", "notebook_path", "pattern", "url") if key in given), "")
        self.touched(tool, subject)
        self.output(given.get("old_string", ""), "- ")
        self.output(given.get("new_string", ""), "+ ")

    def _on_tool_result(self, block: Event) -> None:
        if self._tools.pop(block["tool_use_id"], None) == "Bash" or block.get("is_error"):
            content = block["content"]
            text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
            self.output(_HOOK_PREAMBLE.sub("", text))

    def _on_result(self, event: Event) -> None:
        subtype, answer = event["subtype"], event.get("structured_output")
        if subtype == "success" and not event.get("is_error"):  # an API failure has that subtype too
            self.finished = True
            self.answer = answer if isinstance(answer, dict) else last_object(event.get("result") or "")
        elif subtype == "error_max_structured_output_retries":
            self.finished = True
        elif subtype == "error_max_budget_usd":
            self.stop(out_of_money(self.name))
        else:
            said = event.get("result") or "; ".join(event.get("errors", [])) or subtype
            self.error = re.sub(r"\|(\d{10})\b", lambda epoch: f" until {_local_time(int(epoch[1]))}", said)
            self.error += self._limit
            self.status = event.get("api_error_status")
        if models := event.get("modelUsage"):
            self._totals = self._total(models)

    def _total(self, models: dict[str, Event]) -> Usage:
        """Unlike the stream, `modelUsage` counts side requests too."""

        def total(key: str) -> int:
            return sum(model.get(key, 0) for model in models.values())

        read = total("cacheReadInputTokens")
        sent = total("inputTokens") + read + total("cacheCreationInputTokens")
        usage = Usage(sent, read, total("outputTokens"), model=self.meter.total.model or next(iter(models)))
        # Claude Code makes up a price for a model that it does not know.
        guessed = any(model.get("costBasis") == "unknown" for model in models.values())
        usd = usd_of(usage, self.meter.price) if guessed or self.meter.price else total("costUSD")
        return replace(usage, usd=usd or None)


def _local_time(epoch: float) -> str:
    return datetime.fromtimestamp(epoch).astimezone().strftime("%Y-%m-%d %H:%M %Z")
