"""Puts a running agent's doubtful command before a person, with the clocks stopped."""

import asyncio
import secrets
import time

from runner.engine import journal
from runner.engine.site import Site
from runner.model.events import AskClosed, Asked
from runner.model.run import Ask
from runner.process.deadline import Deadline

SHOWN_CHARS = 20_000  # a person cannot vouch for a command that they cannot read


class Asker:
    def __init__(self, site: Site, agent: str, deadline: Deadline) -> None:
        self._site, self._agent, self._deadline = site, agent, deadline

    async def ask(self, command: str, why: str) -> bool:
        if len(command) > SHOWN_CHARS:
            return False
        site, mask = self._site, self._site.masker.mask
        ask = Ask(
            secrets.token_hex(4), self._agent, mask(command), mask(why), time.time() + site.config.guard.ask_seconds
        )
        with self._deadline.paused(), site.timeline.free_time():
            journal.record(site.run_id, Asked(ask))
            try:
                while time.time() < ask.expires and ask in journal.store().load(site.run_id).asks:
                    await asyncio.sleep(0.1)
            finally:
                answered = journal.store().load(site.run_id).asks
                journal.record(site.run_id, AskClosed(ask.id))
        allowed = any(other.id == ask.id and other.allowed for other in answered)
        if allowed:
            self._mark("Allowed once", True, command, why)
        return allowed

    def denied(self, command: str, why: str) -> None:
        self._mark("Denied", False, command, why)

    def _mark(self, verb: str, ok: bool, command: str, why: str) -> None:
        shown = self._site.masker.mask(command)[:SHOWN_CHARS]
        self._site.timeline.mark(f"{verb}: {' '.join(shown.split())[:120]}", ok, why, shown)
