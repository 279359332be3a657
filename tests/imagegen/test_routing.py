from collections import Counter
from pathlib import Path

import pytest

from realitybench import InputError
from realitybench.imagegen.prompts import read_items
from realitybench.imagegen.routing import read_routing
from tests.support.judges import LIGHT, command, command_json, fair, write_images, write_suite

EXAMPLES = Path(__file__).parents[2] / "examples" / "imagegen"
JUDGES = "".join(f'[judges.{name}]\nmodel = "openai/{name}"\n' for name in "abcd")


def routes(text):
    Path("suite.csv").write_text(
        "id,prompt,question,category,vlm\none,p,q,Maps,\ntwo,p,q,Maps,c \nthree,p,q,Maps,c\n"
        "four,p,q,Food,\n"
    )
    Path("routing.toml").write_text(f"format = 1\n{text}\n{JUDGES}", encoding="utf-8-sig")
    return read_routing(Path("routing.toml")).routes(read_items("suite.csv"))


def test_a_row_comes_before_its_column_its_category_and_the_default():
    tables = 'default = ["a"]\n[categories]\nmaps = ["b", "a"]\n[rows]\nthree = ["d"]'
    assert routes(tables) == {
        "one": ["b", "a"],
        "two": ["c", "b", "a"],
        "three": ["d"],
        "four": ["a"],
    }
    assert routes(f"vlm_column = false\n{tables}")["two"] == ["b", "a"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('default = ["e"]', "no judge is called 'e'"),
        ("default = []", "default: List should have at least 1"),
        ('defualt = ["a"]', "did you mean 'default'"),
        ('[categories]\nMaps = ["a"]', "no judge for four"),
        ('[categories]\nMpas = ["a"]', "category 'Mpas', which no prompt has"),
        ('[rows]\nfive = ["a"]', "row 'five', which no prompt has"),
        ('[judges.e]\nmodel = "openai/e"\napi_key = "sk-hidden"', "did you mean 'api_key_env'"),
        ('[judges.e]\nmodel = "openai/e"\nprice_input = 1', "prices go together"),
        ("default = [", "not a routing file"),
    ],
)
def test_a_bad_routing_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        routes(text)
    assert "sk-hidden" not in str(raised.value)


def test_the_example_gives_each_judge_as_many_prompts_as_the_original_does():
    found = read_routing(EXAMPLES / "imagebench-routing.toml").routes(read_items(None))
    assert Counter(route[0] for route in found.values()) == {
        "qwen3-vl": 69,
        "qwen35-122b": 69,
        "gemma4-26b": 27,
        "qwen36-27b": 27,
    }


def test_a_second_key_for_the_same_judge_is_not_dropped_in_silence(server):
    server.answer = fair
    judge = f'model = "openai/m"\nbase_url = "{server.url}"'
    judges = f'[judges.a]\n{judge}\n[judges.b]\n{judge}\napi_key_env = "SPARE_KEY"'
    Path("routing.toml").write_text(f'format = 1\ndefault = ["a", "b"]\n{judges}')
    score = ("score", "imagegen", write_images("images", LIGHT), "--data", write_suite(1))
    assert "only the key of a is used" in command(*score, "--routing", "routing.toml").stderr


def test_gemini_through_fal(server, monkeypatch):
    text = (EXAMPLES / "gemini-through-fal.toml").read_text()
    Path("routing.toml").write_text(text.replace("https://fal.run", server.url))
    score = ("score", "imagegen", write_images("images", LIGHT), "--data", write_suite(1))
    assert "FAL_KEY" in command(*score, "--routing", "routing.toml", status=2).stderr

    monkeypatch.setenv("FAL_KEY", "id:fal-secret")
    server.answer = fair
    allowed = "--send-key", "FAL_KEY=127.0.0.1"  # which fal's own host does not need
    assert command_json(*score, "--routing", "routing.toml", *allowed)["capability"] == 1
    (call,) = server.calls
    assert call.path == "/openrouter/router/openai/v1/chat/completions"
    assert call.headers["authorization"] == "Key id:fal-secret"
    assert (call.body["model"], call.body["temperature"]) == ("google/gemini-3.8-flash", 0)
    assert not any(b"fal-secret" in path.read_bytes() for path in Path("runs").rglob("*.json*"))
