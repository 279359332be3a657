"""A real HTTP server on loopback, which records what it is asked."""

import base64
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from realitybench.core.run.image_control import QUESTION
from tests.support.scenes import RED_CIRCLE_PNG

HANG_UP = object()


@dataclass
class Call:
    method: str
    path: str
    headers: dict
    body: Any
    at: float = field(default_factory=time.monotonic)

    @property
    def prompt(self):
        return self.body.get("prompt") or self.body["messages"][0]["content"]


@dataclass
class Reply:
    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.connections = 0
        self.controls = []  # a judge's control questions, which are kept apart from its calls
        self.answer_control = lambda call: chat("47", usage={"cost": 0})
        self.answer = lambda call: Reply("no answer is set", 500)
        self.closing = threading.Event()  # what a call waits for to stay in flight
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def replies(self, *replies):
        """Answer with these in turn, and with the last from then on."""
        left = list(replies)
        self.answer = lambda call: left.pop(0) if len(left) > 1 else left[0]

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        pass  # clients hang up on purpose here

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, self.path, headers, json.loads(sent) if sent else None)
        is_control = QUESTION.encode() in sent
        (self.server.controls if is_control else self.server.calls).append(call)
        reply = (self.server.answer_control if is_control else self.server.answer)(call)
        if reply is HANG_UP:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST

    def log_message(self, *args):
        pass


def chat(content="yes", finish="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return {"choices": [choice], "usage": usage}


def b64(content=RED_CIRCLE_PNG):
    return base64.b64encode(content).decode()


def image(content=RED_CIRCLE_PNG, **more):
    return {"data": [{"b64_json": b64(content)}], **more}


def error(status, message="no", headers=None, **more):
    return Reply({"error": {"message": message, **more}}, status, headers or {})


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
