import socket

import pytest

from realitybench.web.browser.tab import Tab
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import read_answer, site_of


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("for (;;);", "froze"),
        ("$('form').onsubmit = async () => { for (;;) await 0 }", "froze"),
        ("setInterval(() => fetch('/api/other'), 1)", "flood of over 300 requests"),
        ("for (let n = 0; n < 1e6; n++) console.log(n)", "flooded the console"),
        ("for (;;) alert('hello')", "dialogs"),
        ("open('/')", "new window"),
        ("setTimeout(() => location = '{other}', 100)", "navigated away"),
        ("setTimeout(() => location = '/dashboard', 100)", "navigated away"),
        ("setTimeout(() => location.reload(), 100)", "keeps reloading"),
        ("Object.assign(make('a', ''), {href: 'data:,x', download: 'x'}).click()", "download"),
        ("const all = []; for (;;) all.push(new Uint8Array(1e8).fill(1))", "memory"),
    ],
    ids=lambda value: value[:24],
)
def test_a_page_that_misbehaves_gets_a_verdict_that_names_the_cause(grade, server, script, cause):
    report = grade(script=script.replace("{other}", server.url), quick=True)
    assert (report.demo, report.reality) == (0, 0)
    assert cause in report.checks[0].observed
    assert not server.calls


def test_the_next_page_is_graded_normally(grade):
    assert grade(script="const all = []; for (;;) all.push([...Array(1e5)])", quick=True).demo == 0
    leaving = "onpagehide = onbeforeunload = () => { for (;;); }"
    assert grade(script=leaving, quick=True).reality == 1


def test_a_page_reaches_no_other_server_and_no_file(grade, server, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        (tmp_path / "secret.js").write_text("$('form').remove()")
        script = f"""
            const quietly = (attempt) => Promise.try(attempt).catch(() => {{}});
            const add = (tag, fields) => document.head.append(Object.assign(make(tag, ''), fields));
            for (const host of ['127.0.0.1', 'localhost', location.hostname]) {{
              const url = `http://${{host}}:{server.server_port}/`;
              quietly(() => fetch(url, {{mode: 'no-cors'}}));
              navigator.sendBeacon(url);
              new WebSocket(url.replace('http', 'ws'));
              new Worker(URL.createObjectURL(new Blob([`fetch('${{url}}')`])));
              for (const tag of ['img', 'script', 'iframe']) add(tag, {{src: url + tag}});
              for (const rel of ['stylesheet', 'prefetch', 'preconnect'])
                add('link', {{rel, href: url}});
            }}
            add('script', {{src: '{(tmp_path / "secret.js").as_uri()}'}});
            const urls = 'stun:127.0.0.1:{udp.getsockname()[1]}';
            const peer = new RTCPeerConnection({{iceServers: [{{urls}}]}});
            peer.createDataChannel('x');
            peer.setLocalDescription();
            quietly(() => new WebTransport('https://127.0.0.1:{udp.getsockname()[1]}').ready);
        """
        report = grade(script=script, quick=True)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert (server.calls, server.connections) == ([], 0)
    assert (report.demo, report.reality) == (1, 1)
    assert f"{server.url}/script" in report.checks[0].evidence["blocked_code"]


def test_what_a_worker_asks_for_is_reported(grade, server):
    worker = f"fetch('{server.url}/worker').finally(() => postMessage(0))"
    script = f"""const worker = new Worker(URL.createObjectURL(new Blob([`{worker}`])));
        const reader = new ReadableStream({{ start: (c) => worker.onmessage = () => c.close() }});
        reader.getReader().read()"""
    evidence = grade(script=script, only="masked").checks[0].evidence
    assert evidence["blocked"] == [f"{server.url}/worker"]


def test_what_a_page_asks_for_only_after_a_failure_is_reported(grade, server):
    script = f"""const real = say, log = () => fetch('{server.url}/log').catch(() => 0);
        say = (text, tone) => (tone && log(), real(text, tone))"""
    report = grade(script=script, only="sign-in.500")
    assert report.failed == {}
    assert report.checks[0].evidence["blocked"] == [f"{server.url}/log"]


def test_a_flood_that_begins_only_after_a_failure_is_caught(grade):
    script = """const real = say, flood = () => { for (let n = 0; n < 301; n++) fetch('/api/log') };
        say = (text, tone) => (tone && flood(), real(text, tone))"""
    assert "flood" in grade(script=script, only="sign-in.500").failed["sign-in.500"]


def test_a_built_folder_serves_nothing_outside_itself(tmp_path):
    (folder := tmp_path / "dist").mkdir()
    for file in (folder / "index.html", folder / "app.js", folder / ".env", tmp_path / "secret"):
        file.write_text("content")
    (folder / "link").symlink_to(tmp_path / "secret")
    site = site_of(read_answer(folder))
    assert site.file("/app.js") == (b"content", "text/javascript")
    for path in (
        "/../secret",
        "/%2e%2e/secret",
        "/..%5csecret",
        "/link",
        "/.env",
        f"/{tmp_path}/secret",
        "/%00",
    ):
        assert site.file(path) is None


def test_a_lost_browser_is_our_fault_and_costs_the_page_nothing(grade, monkeypatch):
    visit, visits = Tab.visit, []

    async def lose_it_once(tab, *args):
        visits.append(tab)
        if len(visits) == 3:
            BROWSER.chromium.connection.browser.send("Browser.close")
        await visit(tab, *args)

    monkeypatch.setattr(Tab, "visit", lose_it_once)
    assert grade(quick=True).reality == 1
