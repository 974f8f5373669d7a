"""A scripted stand-in for the model APIs, on loopback: Anthropic Messages, OpenAI Responses and Chat, and Gemini.

Each request takes the script's next step, and the last one repeats:

    {"text": "hi"}                       what the model says; may go with a tool call
    {"tool": NAME, "input": {...}}       a tool call; for Responses, a string makes it a free-form one
    {"status": 429, "error": {...}}      an HTTP failure, with optional "headers"
    {"text": "…", "finish": "length"}    for Chat: why it stopped; None breaks the stream off
    {"text": "…", "whole": True}         for Chat: one JSON body, not a stream
    {"stall": True}                      the stream starts, and then hangs

Request n uses 1000 n fresh input tokens, 200 cached ones and 50 of output. Anthropic adds 100 of cache writes.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def anthropic_events(step, n, model):
    usage = {"input_tokens": 1000 * n, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 100}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": {**usage, "output_tokens": 1}}}
    blocks = []
    if "text" in step:
        blocks.append(({"type": "text", "text": ""}, "text_delta", "text", step["text"]))
    if "tool" in step:
        head = {"type": "tool_use", "id": f"toolu_{n}", "name": step["tool"], "input": {}}
        blocks.append((head, "input_json_delta", "partial_json", json.dumps(step["input"])))
    for index, (head, kind, key, body) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": head}
        for part in halves(body):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: part}}
        yield {"type": "content_block_stop", "index": index}
    stop = "tool_use" if "tool" in step else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def responses_events(step, n, model):
    response = {"id": f"resp_{n}", "model": model, "created_at": 1}
    yield {"type": "response.created", "response": response}
    items = []
    if "text" in step:
        content = [{"type": "output_text", "text": step["text"]}]
        items.append({"type": "message", "id": f"msg_{n}", "role": "assistant", "content": content})
    if "tool" in step:
        call = {"id": f"fc_{n}", "call_id": f"call_{n}", "name": step["tool"]}
        if isinstance(step["input"], str):
            items.append({**call, "type": "custom_tool_call", "input": step["input"]})
        else:
            items.append({**call, "type": "function_call", "arguments": json.dumps(step["input"])})
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 1000 * n + 200, "output_tokens": 50, "total_tokens": 1000 * n + 250}
    usage["input_tokens_details"] = {"cached_tokens": 200}
    yield {"type": "response.completed", "response": {**response, "output": items, "usage": usage}}


def chat_events(step, n, model):
    yield {"model": model, "choices": [{"delta": {"role": "assistant", "content": None}}]}
    for part in halves(step["text"]):
        yield {"model": model, "choices": [{"delta": {"content": part}}]}
    if finish := step.get("finish", "stop"):
        yield {"model": model, "choices": [{"delta": {}, "finish_reason": finish}]}
        usage = {"prompt_tokens": 1000 * n + 200, "completion_tokens": 50}
        yield {"model": model, "choices": [], "usage": {**usage, "prompt_tokens_details": {"cached_tokens": 200}}}


def gemini_events(step, n, model):
    parts = [{"text": step["text"]}] if "text" in step else []
    if "tool" in step:
        parts.append({"functionCall": {"name": step["tool"], "args": step["input"]}})
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1000 * n + 200, "candidatesTokenCount": 50},
    }


APIS = {
    "/v1/messages": anthropic_events,
    "/v1/responses": responses_events,
    "/v1/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.begin(404, "application/json")

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        events = next((events for ending, events in APIS.items() if path.endswith(ending)), None)
        if events is None:
            self.begin(404, "application/json")
            return
        body = json.loads(raw)
        step, n = self.server.take_step(body, self.headers)
        if "status" in step:
            self.begin(step["status"], "application/json", **step.get("headers", {}))
            self.wfile.write(json.dumps({"type": "error", "error": step["error"]}).encode())
            return
        if step.get("whole"):
            self.begin(200, "application/json")
            self.wfile.write(json.dumps({"choices": [{"message": {"content": step["text"]}}]}).encode())
            return
        self.begin(200, "text/event-stream")
        with suppress(OSError):  # the client went away
            for event in events(step, n, body.get("model")):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
                if step.get("stall"):
                    self.server.closing.wait()
                    return

    def begin(self, status, content_type, **headers):
        self.send_response(status)
        for key, value in {"content-type": content_type, **headers}.items():
            self.send_header(key, value)
        self.end_headers()


class ModelServer(ThreadingHTTPServer):
    """A context manager. `requests` holds the bodies that it was sent, and `headers` their headers."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.headers = list(script), [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def take_step(self, body, headers):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            return self.script[min(len(self.requests), len(self.script)) - 1], len(self.requests)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()
