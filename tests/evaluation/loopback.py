"""A stand-in for an OpenAI-compatible endpoint, on 127.0.0.1. No model is behind it: a test scripts every reply.

with Loopback(failure(429), completion({"total": "9.00"})) as server:
    run_reader(project, server.setup(), "model")
    assert len(server.requests) == 2
"""

import json
import threading
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from PIL import Image

from schema.runs import Setup


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drip: float = 0
    """Seconds between bytes."""
    hang_up: bool = False
    """Closes the connection halfway through the body."""


@dataclass
class Request:
    path: str
    headers: dict
    """Under names in lower case."""
    body: dict

    @property
    def parts(self):
        return self.body["messages"][-1]["content"]

    @property
    def prompt(self):
        return self.parts[-1]["text"]

    @property
    def images(self):
        urls = (part["image_url"]["url"] for part in self.parts if part["type"] == "image_url")
        return [Image.open(BytesIO(b64decode(url.partition(",")[2]))) for url in urls]


def completion(content, finish_reason="stop", *, refusal=None, tokens=(900, 20), **how):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    body = {"id": "c1", "object": "chat.completion", "created": 1, "model": "scripted-1"}
    body["choices"] = [{"index": 0, "finish_reason": finish_reason, "message": message}]
    if tokens:
        body["usage"] = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    return Response(body, **how)


def failure(status, message="Something went wrong.", code=None, **how):
    return Response({"error": {"message": message, "type": "error", "param": None, "code": code}}, status, **how)


class Loopback:
    """Gives the responses in turn, and the last one from then on. Each may be a function of the request."""

    def __init__(self, *responses):
        self.responses, self.requests = list(responses), []
        self.most_at_once = self._at_once = 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(ConnectionError):
                    answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def setup(self, **options):
        return Setup(reader="vision", options={"base_url": self.url, "model": "scripted", **options})

    def _answer(self, handler):
        headers = {name.lower(): value for name, value in handler.headers.items()}
        request = Request(handler.path, headers, json.loads(handler.rfile.read(int(headers["content-length"]))))
        with self._lock:
            self.requests.append(request)
            response = self.responses.pop(0) if len(self.responses) > 1 else self.responses[0]
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        response = response(request) if callable(response) else response
        self._closing.wait(response.delay)
        with self._lock:
            self._at_once -= 1
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        handler.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **response.headers,
        }.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        while response.drip and body and not self._closing.wait(response.drip):
            handler.wfile.write(body[:1])
            body = body[1:]
        handler.wfile.write(body[: len(body) // 2] if response.hang_up else body)
