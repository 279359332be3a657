"""What our renderer lacks, or suffers, is never the model's wrong answer."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import realitybench
from realitybench.core.io.images import as_rgb
from realitybench.models.providers import svg as provider
from realitybench.models.providers.svg import rasterise
from realitybench.models.svg import processes
from realitybench.models.svg.document import BadSvg, NotDrawn
from realitybench.rewards import compute_score
from tests.support.drawings import DOT, box, dot, svg
from tests.support.server import chat

TASK = {
    "background": {"color": "white"},
    "objects": [{"id": "a", "color": "red", "shape": "circle", "count": 1}],
}
RED = DOT.format('fill="oklch(0.63 0.25 29)"')
HTML = '<foreignObject width="{0}" height="{0}"><p>Hello</p></foreignObject>'
COVER = '<rect width="100" height="100" fill="white"/>'


@pytest.mark.parametrize(
    "reply",
    [
        svg(HTML.format(50)),
        svg('<text y="50" font-size="40">🔴</text>'),
        dot(".a { fill: rgb(from red r g b) }"),
        dot("svg { background: linear-gradient(red, blue) }"),
        box("clip-path: circle(30%)"),
        box("transform: perspective(90px) rotateY(20deg)"),
    ],
    ids=range(6),
)
def test_what_we_lack_has_no_reward(reply):
    with pytest.raises(NotDrawn, match="our SVG renderer lacks"):
        rasterise(reply, 100, 100)
    assert compute_score(None, reply, TASK)["score"] is None


@pytest.mark.parametrize(
    "dodge",
    [
        HTML.format(0.2),
        f"<defs>{HTML.format(50)}</defs>",
        f'<g display="none">{HTML.format(50)}</g>',
        f'<g transform="translate(500)">{HTML.format(50)}</g>',
        HTML.format(50) + COVER,
        '<text y="50" opacity="0">🔴</text>',
        '<linearGradient><stop stop-color="rgb(from red r g b)"/></linearGradient>',
        "<style>.unused { clip-path: circle(30%) }</style>",
        "<script>draw()</script>",
        "<g>",
        '<circle r="1" r="2"/>',
    ],
    ids=range(11),
)
def test_what_would_not_show_or_parse_saves_no_wrong_answer(dodge):
    assert compute_score(None, svg(dodge + DOT.format('fill="blue"')), TASK)["acc"] == 0


def run(server, tmp_path):
    row = {"id": "dot", "prompt": "One red circle on a white background.", "task": TASK}
    (tasks := tmp_path / "tasks.jsonl").write_text(json.dumps(row))
    options = {"base_url": server.url, "via": "svg", "retries": 0, "workers": 1}
    return realitybench.run(
        "shapes", "openai/m", data=str(tasks), out=str(tmp_path / "run"), **options
    )


@pytest.mark.usefixtures("warm")
def test_a_run_leaves_it_unscored_and_asks_no_second_time(server, tmp_path):
    server.replies(chat(svg(HTML.format(50))))
    for summary in (run(server, tmp_path), run(server, tmp_path)):
        (problem,) = summary.problems
        assert (summary.scored, problem["status"], len(server.calls)) == (0, "unscored", 1)
        assert "<foreignObject>" in problem["detail"]


@pytest.mark.usefixtures("warm")
def test_a_renderer_that_gets_no_time_costs_neither_a_point_nor_a_call(
    server, tmp_path, monkeypatch
):
    server.replies(chat(svg(RED)))
    with monkeypatch.context() as starved:
        starved.setattr(provider, "require_renderer", lambda: None)
        starved.setattr(processes, "MAX_WAIT", 0)
        processes._close()
        assert [problem["status"] for problem in run(server, tmp_path).problems] == ["failed"]
    assert run(server, tmp_path).metrics["strict_accuracy"].value == 1
    assert len(server.calls) == 1


def idle():
    return [renderer.process.pid for renderer in processes._pools[os.getpid()].idle]


def test_a_renderer_is_kept_until_it_is_killed_or_has_grown(monkeypatch):
    processes._close()
    picture = rasterise(svg(RED), 8, 8)
    (first,) = idle()
    with pytest.raises(BadSvg):
        rasterise("<svg><g></svg>", 8, 8)
    assert idle() == [first]
    psutil.Process(first).kill()
    assert rasterise(svg(RED), 8, 8) == picture
    (second,) = idle()
    monkeypatch.setattr(processes, "MAX_IDLE_BYTES", 0)
    assert rasterise(svg(RED), 8, 8) == picture
    assert (idle(), psutil.pid_exists(second)) == ([], False)


def test_each_thread_gets_its_own_picture():
    def red_of(level):
        return as_rgb(rasterise(svg(DOT.format(f'fill="#{level:02x}0000"')), 16, 16))[8, 8, 0]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(red_of, range(100))) == list(range(100))
