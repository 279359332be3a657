import json
import ssl
from io import BytesIO
from pathlib import Path

import pytest
import trustme
from PIL import Image

from realitybench.web.browser import tab
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from tests.support.apps import ADD, FRAME, LIST, QUICK, SIGN_IN, DevServer, app_script, write_task
from tests.support.server import HANG_UP, Reply

LOGIN = {"start": "/login", "steps": SIGN_IN}
BEARER = {"Authorization": "Bearer {token}"}


@pytest.fixture
def app():
    started = DevServer()
    yield started
    started.close()


def graded(app, **changes):
    return BROWSER.grade(write_task(**changes), Site("", url=f"{app.url}/shop/"))


def failures(grade):
    assert grade.checks, grade.unscored
    return {check.name: check.observed for check in grade.checks if not check.passed}


def check(grade, name):
    return next(one for one in grade.checks if one.name == name)


def test_an_app_behind_a_login_with_its_api_on_https_elsewhere(app, server):
    api = server.url.replace("http:", "https:")
    app.script = app_script(api)
    sign_in = {"id": "in", "name": "sign in", "steps": SIGN_IN, "endpoint": "login", **QUICK}
    grade = graded(
        app,
        api=f"{api}/v1",
        headers=BEARER | {"Cookie": {"like": "sid={token}"}},
        session={"login": LOGIN, "login_page": "/login"},
        journeys=[
            ADD | {"failures": "all", "double_click": True},
            sign_in | {"start": "/login", "signed_in": False},
            LIST | {"after": "in", "failures": "some"},
        ],
    )
    assert failures(grade) == {}
    names = {one.name for one in grade.checks}
    assert names >= {"add.401", "list.401", "list.500"}
    assert not names & {"add.refused", "in.401"}
    assert not any("/login" in line for line in check(grade, "add.request").evidence["requests"])
    assert (server.connections, app.writes) == (0, [])


@pytest.mark.parametrize(
    ("fault", "failing", "cause"),
    [
        ("stays", "add.401", "it stayed at"),
        ("no-header", "add.request", "the Authorization header is missing"),
    ],
)
def test_a_401_and_a_required_header_are_checked(app, fault, failing, cause):
    app.script = app_script(faults=["stays", fault])
    session = {"login": LOGIN, "login_page": "/login"}
    grade = graded(app, headers=BEARER, session=session, journeys=[ADD | {"failures": "some"}])
    assert cause in failures(grade)[failing]


def test_routes_in_the_hash_are_loaded_afresh(app):
    app.script = app.script.replace("location.pathname", "location.hash")
    later = LIST | {"after": "add", "start": "#/notes", "failures": "some"}
    grade = graded(app, journeys=[ADD | {"start": "/#/notes"}, later])
    assert failures(grade) == {}
    assert not any(one.evidence["script_errors"] for one in grade.checks)


def test_a_login_that_fails_is_named_as_the_cause(app):
    grade = graded(app, session={"login": LOGIN | {"shows": ["Welcome"]}})
    assert grade.scores["overall_score"] == 0
    assert failures(grade)["add.request"] == "could not sign in: 'Welcome' is not shown"


def test_reads_reach_only_named_origins_and_writes_only_when_asked(app, server, other_server):
    server.answer = lambda call: Reply({}, headers={"access-control-allow-origin": "*"})
    app.script += f"""
        for (const origin of ["", "{server.url}", "{other_server.url}"]) {{
          const send = (path, method) => fetch(origin + path, {{ method }}).catch(() => {{}});
          send("/read", "GET");
          for (const method of ["POST", "PUT", "DELETE"]) send("/write", method);
          send("/asked/7", "POST");
          send("/asked/7/more", "POST");
          navigator.sendBeacon(origin + "/beacon");
        }}
        new WebSocket("{other_server.url.replace("http", "ws")}");"""
    grade = graded(app, origins=[server.url], pass_on=["POST /asked/:id", "POST /v1/notes"])
    assert failures(grade) == {}
    assert {(call.method, call.path) for call in server.calls} == {("GET", "/read")}
    assert {(call.method, call.path) for call in app.writes} == {("POST", "/asked/7")}
    assert "/read" in {call.path for call in app.calls}
    assert other_server.connections == 0
    blocked = set(grade.checks[0].evidence["blocked"])
    assert blocked >= {"DELETE /write", f"PUT {server.url}/write", f"{other_server.url}/read"}


def test_a_redirect_is_not_followed_to_another_origin(app, server):
    app.answer = lambda call: Reply("", 302, {"location": server.url})
    assert "the page did not load" in failures(graded(app))["add.request"]
    assert server.connections == 0


@pytest.mark.parametrize("pass_on", [[], ["WS /hot"]])
def test_a_dev_server_with_https_a_socket_and_many_modules(app, monkeypatch, pass_on):
    monkeypatch.setattr(tab, "MAX_REQUESTS", 10)
    if pass_on:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
        app.socket = context.wrap_socket(app.socket, server_side=True)
        app.url = app.url.replace("http:", "https:")
    modules = "".join(f'import "/part{n}.js";' for n in range(12))
    # Nothing is drawn until the server has spoken on the socket.
    app.script = f"""{modules}
        const socket = new WebSocket(location.origin.replace("http", "ws") + "/hot");
        const spoke = new Promise((resume) => (socket.onmessage = resume));
        spoke.then(() => socket.send("write"));
        new Response(new ReadableStream({{ start: (c) => spoke.then(() => c.close()) }})).text()
          .then(() => import("/route.js"));"""
    scripts = {"content-type": "text/javascript"}
    app.answer = lambda call: (
        Reply(app_script() * (call.path == "/route.js"), headers=scripts)
        if call.path.startswith(("/part", "/route"))
        else app.serve(call)
    )
    assert failures(graded(app, pass_on=pass_on, journeys=[LIST | {"start": "/notes"}])) == {}
    assert app.sockets
    assert (b"write" in app.heard) == bool(pass_on)


def test_an_app_that_stops_is_unscored(app):
    app.answer = lambda call: HANG_UP
    assert "the app's server stopped answering" in graded(app).unscored


def test_a_built_folder_under_a_base_path_with_a_state_saved_at_another_port(app):
    (folder := Path("dist").absolute()).mkdir()
    (folder / "app.js").write_text(app_script())
    stored = [{"name": "token", "value": "a-saved-token-of-ours"}]
    state = {
        "cookies": [{"name": "sid", "value": "saved", "domain": "127.0.0.1", "path": "/"}],
        "origins": [{"origin": app.url, "localStorage": stored}],
    }
    Path("state.json").write_text(json.dumps(state))
    task = write_task(
        base="/shop",
        headers={"Authorization": "Bearer a-saved-token-of-ours", "Cookie": "sid=saved; plan=pro"},
        session={"storage_state": "state.json", "cookies": {"plan": "pro"}},
    )
    page = f'{FRAME}<script src="/shop/app.js"></script>'
    assert failures(BROWSER.grade(task, Site(page, folder))) == {}
    assert app.connections == 0


def test_secrets_are_in_no_evidence_and_no_screenshot(app, monkeypatch):
    """The team's own server signs the user in, and the page shows and sends all that it knows."""
    monkeypatch.setenv("APP_PASSWORD", password := "hunter2 \"&' ünd" + "x" * 400)
    token, cookie = "real-token-0123456789", "cookie-value-0123456789"
    app.answer = lambda call: {"token": token} if call.method == "POST" else app.serve(call)
    app.script += f"""
        const known = [localStorage.token, document.cookie, {json.dumps(password)}];
        for (const text of known) {{
          const line = document.body.appendChild(document.createElement("p"));
          Object.assign(line, {{ textContent: text, style: "color: #f00; font: 30px/0.5 serif" }});
          fetch("/log?" + new URLSearchParams({{ text }}), {{ method: "PUT", body: text }});
        }}"""
    endpoints = write_task().model_dump(exclude_none=True)["endpoints"]
    del endpoints["login"]
    grade = graded(
        app,
        endpoints=endpoints,
        secrets={"password": "APP_PASSWORD"},
        pass_on=["POST /v1/login"],
        session={"login": LOGIN, "cookies": {"sid": cookie}},
    )
    assert "add.answer" not in failures(grade)
    assert [call.body["password"] for call in app.writes] == [password]  # the login was made once
    evidence = repr([(c.expected, c.observed, c.evidence) for c in grade.checks])
    assert evidence.count("[secret]") >= 6
    for part in ("hunter", "real-token", "cookie-value", "xxxx"):
        assert part not in evidence
    colours = Image.open(BytesIO(check(grade, "add.answer").picture)).getcolors(2**24)
    assert not [colour for _, colour in colours if colour[0] > 200 and colour[1] < 80]


GRAPHQL = """
const main = document.querySelector("main"), alert = document.querySelector("[role=alert]");
main.innerHTML = "<label>Note <input></label><button>Add</button><ul></ul>";
const [input, button, list] = main.querySelectorAll("input, button, ul");
const row = ({ text }) => (list.appendChild(document.createElement("li")).textContent = text);
async function ask(query, variables) {
  const body = JSON.stringify({ query, variables });
  const headers = { "content-type": "application/json" };
  const reply = await (await fetch("/v1/graphql", { method: "POST", body, headers })).json();
  if (!reply.data || reply.errors) throw new Error();
  return reply.data;
}
ask("query Flags { flags }").catch(() => {});
ask("mutation Track { track }").catch(() => {});
ask("{ notes { text } }").then((data) => data.notes.forEach(row));
button.onclick = async () => {
  [button.disabled, alert.textContent] = [true, ""];
  try {
    await ask("{ notes { text } }");
    row((await ask("mutation Add($text: String) { add { text } }", { text: input.value })).add);
  } catch {
    alert.textContent = "Could not add the note.";
  }
  button.disabled = false;
};
"""


def test_graphql_operations_are_answered_and_broken_one_by_one(app):
    app.script, route = GRAPHQL, {"route": "POST /graphql"}
    endpoints = {
        "list": route | {"operation": "notes", "reply": {"data": {"notes": [{"text": "{first}"}]}}},
        "add": route | {"operation": "Add", "reply": {"data": {"add": {"text": "{note}"}}}},
    }
    add = ADD | {"failures": "all", "double_click": True, "keeps": ["{first}"]}
    grade = graded(app, endpoints=endpoints, journeys=[add])
    assert failures(grade) == {}
    assert "GraphQL error" in check(grade, "add.refused").expected
    assert {call.body["query"] for call in app.writes} == {"query Flags { flags }"}
