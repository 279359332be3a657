import gzip
import json
import socket
import threading
import time
from contextlib import suppress

import pytest

from realitybench.core.errors import TryAgain
from realitybench.models.http import endpoint
from tests.support.server import Reply, chat, wait_until


def reply(text, head=""):
    body = json.dumps(chat(text))
    return f"HTTP/1.1 200 OK\r\n{head}content-length: {len(body)}\r\n\r\n{body}".encode()


@pytest.fixture
def scripted():
    """A server that sends each connection its pieces of bytes, and hangs up without a word."""
    listener, served = socket.create_server(("127.0.0.1", 0)), []

    def serve(connections):
        for pieces in connections:
            with suppress(OSError), listener.accept()[0] as client:
                received = b""
                while not received.endswith(b"}"):
                    received += client.recv(2**16)
                for piece in pieces:
                    client.sendall(piece)
                    time.sleep(0.02)
            served.append(pieces)

    def start(*connections):
        threading.Thread(target=serve, args=(connections,), daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    start.served = served
    with listener:
        yield start


def test_calls_share_a_connection(server, connect):
    server.replies(chat("a"), chat("b"))
    ask = connect()
    assert (ask().text, ask().text, server.connections) == ("a", "b", 1)


def test_a_connection_that_the_server_closed_costs_no_attempt(scripted, connect):
    ask = connect(base_url=scripted([reply("a")], [reply("b")]))
    assert ask().text == "a"
    wait_until(lambda: scripted.served)
    assert ask().text == "b"


def test_a_late_reply_is_not_taken_for_the_next_calls(server, connect):
    def answer(call):
        if call.prompt == "slow":
            wait_until(lambda: len(server.calls) == 2)
        return chat(call.prompt)

    server.answer = answer
    ask = connect(timeout=1)
    with pytest.raises(TryAgain, match="timed out"):
        ask("slow")
    assert (ask("quick").text, server.connections) == ("quick", 2)


def test_interim_replies_are_passed_over(scripted, connect):
    hints = b"HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n"
    assert connect(base_url=scripted([hints, hints, reply("a")]))().text == "a"


def test_a_reply_may_be_packed_and_chunked(scripted, connect):
    packed = gzip.compress(json.dumps(chat("é" * 99)).encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
    chunks = [b"%x\r\n%s\r\n" % (len(part), part) for part in (packed[:20], packed[20:], b"")]
    assert connect(base_url=scripted([head, *chunks]))().text == "é" * 99


@pytest.mark.parametrize("headers", [{"content-encoding": "gzip"}, {"content-length": 999}])
def test_a_damaged_reply_is_tried_again(server, connect, headers):
    server.replies(Reply(json.dumps(chat())[:-9], headers={"connection": "close", **headers}))
    with pytest.raises(TryAgain) as caught:
        connect()()
    assert caught.value.billed


def test_a_remote_host_is_reached_through_the_proxy(server, other_server, connect, monkeypatch):
    monkeypatch.setattr(endpoint, "is_loopback", lambda url: False)
    monkeypatch.setenv("http_proxy", other_server.url)
    monkeypatch.setenv("no_proxy", "")
    other_server.replies(chat("by proxy"))
    assert connect()().text == "by proxy"
    assert other_server.calls[0].path == f"{server.url}/v1/chat/completions"


@pytest.mark.parametrize(
    ("first", "drip"),
    [
        (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
        (b"HTTP/1.1 200 OK\r\nx-wait: ", b"."),
        (b"HTTP/1.1 200 OK\r\n\r\n", b": busy\n\n"),
    ],
)
def test_the_timeout_bounds_the_whole_wait(scripted, connect, first, drip):
    with pytest.raises(TryAgain, match=r"timed out after 0\.3 s") as caught:
        connect(base_url=scripted([first, *[drip] * 1000]), timeout=0.3)()
    assert caught.value.billed
