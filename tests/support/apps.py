"""A small app behind a login, its task, and a dev server for it."""

import base64
import hashlib
import json
from pathlib import Path

import tomli_w

from realitybench.web.tasks.catalogue import read_task
from tests.support.server import Reply, Server, _Handler

# Routes under /shop/: login, and notes. Each of `faults` breaks one thing.
_APP = """
const $ = (selector) => document.querySelector(selector);
const has = (fault) => FAULTS.includes(fault);
const say = (words) => ($("[role=alert]").textContent = words);
async function api(path, body) {
  const headers = { "content-type": "application/json" };
  if (!has("no-header")) headers.authorization = `Bearer ${localStorage.token}`;
  const options = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers };
  const reply = await fetch(new Request(API + path, { ...options, credentials: "include" }));
  if (reply.status === 401 && path !== "/login" && !has("stays")) location = "/shop/login?back";
  if (!reply.ok) throw new Error("failed");
  return reply.json();
}
function form(fields, button, send) {
  $("main").innerHTML = `<form>${fields}<button>${button}</button></form><ul></ul>`;
  $("form").onsubmit = async (event) => {
    event.preventDefault();
    $("button").disabled = !has("twice");
    say("");
    await send(Object.fromEntries(new FormData(event.target))).catch(() => say("That failed."));
    $("button").disabled = false;
  };
}
const row = ({ text }) => ($("ul").appendChild(document.createElement("li")).textContent = text);
function notes() {
  form("<label>Note <input name=text></label>", "Add", async (note) => {
    row(await api("/notes", note));
    $("input").value = "";
  });
  api("/notes").then((all) => all.forEach(row), () => say("Could not load the notes."));
}
if (location.pathname.endsWith("/notes")) notes();
else {
  const password = "<p><label>Password <input name=password type=password></label></p>";
  form(`<label>Email <input name=email></label>${password}`, "Sign in", async (user) => {
    localStorage.token = (await api("/login", user)).token;
    history.pushState(null, "", "/shop/notes");
    notes();
  });
}
"""
FRAME = '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
FRAME += '<title>App</title><main></main><p role="alert"></p>'
SIGN_IN = [
    {"set": "email", "to": "{email}"},
    {"set": "password", "to": "{password}"},
    {"press": "sign_in"},
]
QUICK = {"confirms": False, "failures": "none", "double_click": False}
LIST = {"id": "list", "name": "list", "endpoint": "list", "shows": ["{first}"], **QUICK}
ADD = {
    "id": "add",
    "name": "add a note",
    "start": "/notes",
    "steps": [{"set": "note", "to": "{note}"}, {"press": "add"}],
    "endpoint": "add",
    "sends": {"text": "{note}"},
    "shows": ["{note}"],
    **QUICK,
}


def app_script(api="", faults=()):
    return f"const API = {json.dumps(api + '/v1')}, FAULTS = {json.dumps(faults)};{_APP}"


def write_task(path="task.toml", **changes):
    task = {
        "format": 1,
        "id": "notes",
        "name": "Notes",
        "api": "/v1",
        "values": {"email": "~@example.com", "password": "~-##", "token": "~~", "first": "^ ~"},
        "controls": {
            "email": {"kind": "text", "names": ["email"]},
            "password": {"kind": "text", "names": ["password"], "type": "password"},
            "sign_in": {"kind": "button", "names": ["sign in"]},
            "note": {"kind": "text", "names": ["note"]},
            "add": {"kind": "button", "names": ["add"]},
        },
        "endpoints": {
            "list": {"route": "GET /notes", "reply": [{"text": "{first}"}]},
            "add": {"route": "POST /notes", "reply": {"text": "{note}"}},
            "login": {
                "route": "POST /login",
                "reply": {"token": "{token}"},
                "public": True,
                "cookies": {"sid": "{token}"},
            },
        },
        "journeys": [ADD],
    } | changes
    task["values"] = {
        name: pattern
        for name, pattern in (task["values"] | {"note": "^ ~"}).items()
        if name not in task.get("secrets", ())
    }
    Path(path).write_text(tomli_w.dumps(task), encoding="utf-8")
    return read_task(Path(path))


class DevServer(Server):
    """It serves `script` as a module, and tells each WebSocket that it is connected."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _WithSockets
        self.script, self.heard, self.sockets = app_script(), b"", 0
        self.answer = self.serve

    def serve(self, call):
        if call.path == "/app.js":
            return Reply(self.script, headers={"content-type": "text/javascript"})
        page = f'{FRAME}<script type="module" src="/app.js"></script>'
        return Reply(page, headers={"content-type": "text/html"})

    @property
    def writes(self):
        return [call for call in self.calls if call.method != "GET"]


class _WithSockets(_Handler):
    def do_GET(self):
        if not (key := self.headers["sec-websocket-key"]):
            self.do_POST()
            return
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        self.send_response(101)
        self.send_header("upgrade", "websocket")
        self.send_header("connection", "upgrade")
        self.send_header("sec-websocket-accept", base64.b64encode(digest).decode())
        self.end_headers()
        self.wfile.write(b"\x81\x09connected")
        self.server.sockets += 1
        self.close_connection = True
        while (start := self.rfile.read(2))[:1] == b"\x81":  # a short text
            mask, text = self.rfile.read(4), self.rfile.read(start[1] & 127)
            self.server.heard += bytes(byte ^ mask[n % 4] for n, byte in enumerate(text))
