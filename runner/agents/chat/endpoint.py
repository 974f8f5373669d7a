"""One streamed request to an OpenAI-compatible chat endpoint."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from pydantic import Field, NonNegativeInt

from runner.agents.answers import Lenient, Text
from runner.agents.last_object import last_object
from runner.model.verdict import Usage

_CONNECT_SECONDS = 10


class Refusal(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Message(Lenient):
    content: Text = ""


class Choice(Lenient):
    delta: Message = Field(default_factory=Message)
    message: Message = Field(default_factory=Message)  # from a server that does not stream
    finish_reason: str | None = None


class Tokens(Lenient):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0
    prompt_tokens_details: dict[str, int | None] = Field({})

    def usage(self, model: str | None) -> Usage:
        cached = self.prompt_tokens_details.get("cached_tokens") or 0
        return Usage(self.prompt_tokens, cached, self.completion_tokens, model=model)


class Chunk(Lenient):
    choices: list[Choice] = Field([])
    usage: Tokens | None = None


async def complete(base_url: str, key: str, model: str | None, prompt: str) -> AsyncIterator[Chunk]:
    """The pieces of the answer. One that is whole has a piece with a `finish_reason`."""
    body = {
        "model": model,
        "messages": [{"role": "user", "content": prompt}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    async with _client(base_url, key) as client, client.stream("POST", "chat/completions", json=body) as response:
        if not response.is_success:
            await response.aread()
            raise _refusal(response)
        if "text/event-stream" in response.headers.get("content-type", ""):
            async for event in httpx2.EventSource(response):
                if event.data.strip() not in ("", "[DONE]"):
                    yield _chunk(event.data)
        else:
            whole = _chunk(await response.aread())
            for choice in whole.choices:
                choice.delta, choice.finish_reason = choice.message, choice.finish_reason or "stop"
            yield whole


async def reach(base_url: str, key: str) -> None:
    """Check the address and the key, at no cost. A gateway need not list its models."""
    async with _client(base_url, key) as client:
        response = await client.get("models", timeout=_CONNECT_SECONDS)
    if response.status_code in (401, 403):
        raise _refusal(response)


@asynccontextmanager
async def _client(base_url: str, key: str) -> AsyncIterator[httpx2.AsyncClient]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    try:
        async with httpx2.AsyncClient(base_url=base_url, headers=headers, timeout=timeout) as client:
            yield client
    except httpx2.TransportError as error:
        raise Refusal(f"the connection to its `base_url` failed ({str(error) or type(error).__name__})") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise Refusal("its `base_url` does not answer as an OpenAI-compatible endpoint does") from error


def _refusal(response: httpx2.Response) -> Refusal:
    said = _error_message(last_object(response.text)) or response.reason_phrase
    return Refusal(f"{response.status_code} {said}", response.status_code)


def _chunk(data: str | bytes) -> Chunk:
    body = json.loads(data)
    if said := _error_message(body):
        raise Refusal(said)
    return Chunk.model_validate(body)


def _error_message(body: object) -> str:
    match body:
        case {"error": {"message": str(message)}} | {"error": str(message)}:
            return message
    return ""
