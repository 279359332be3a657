import random
import re
from pathlib import Path

from realitybench.imagegen.calibration import known_images as known
from realitybench.imagegen.routing import read_routing
from tests.support.judges import (
    asked,
    command,
    command_json,
    fair,
    grey,
    judge_at,
    verdict,
    write_routing,
)
from tests.support.server import chat, error

CALIBRATE = ("calibrate", "imagegen")
PROPOSED = Path("calibrations/imagegen/proposed-routing.toml")


def answer(question, marks):
    """Works the answer out from the words and the marks alone."""
    by_shape = {mark.kind: mark for mark in marks}
    if found := re.search(r'read exactly "(.*)"', question):
        return " ".join(mark.text for mark in marks) == found[1]
    if found := re.search(r"exactly (\d+) (\w+) (\w+)s", question):
        wanted = (found[3], known.COLOURS[found[2]])
        return sum((mark.kind, mark.colour) == wanted for mark in marks) == int(found[1])
    if found := re.search(r'labelled "(\w+)" the (\w+)', question):
        (x,) = (mark.x for mark in marks if mark.text == found[1])
        bars = sorted((mark.size, mark.x) for mark in marks if mark.kind == "bar")
        return bars[-1 if found[2] == "tallest" else 0][1] == x
    if found := re.search(r"(\w+) (?:to the )?(left|right|above|below).* (\w+)\?", question):
        one, other = by_shape[found[1]], by_shape[found[3]]
        right, down = one.x - other.x, one.y - other.y
        return {"left": -right, "right": right, "above": -down, "below": down}[found[2]] > one.size
    claims = re.findall(r"the (\w+) (\w+)", question)
    return all(by_shape[shape].colour == known.COLOURS[colour] for shape, colour in claims)


def test_the_truth_of_a_drawn_picture_is_what_it_is_said_to_be():
    for makers in known.MAKERS.values():
        for make in makers:
            for seed in range(300):
                question, yes, no = make(random.Random(seed))
                assert (answer(question, yes), answer(question, no)) == (True, False), question


def write_labels():
    """In each of two categories, 4 images that should pass and 4 that should not."""
    rows = ["Image;Question;Category;Label"]
    for n, level in enumerate([200, 201, 202, 203, 50, 51, 52, 53]):
        Path(f"{n}.png").write_bytes(grey(level))
        for category in ("Text Rendering", "Truthfulness"):
            rows.append(f"{n}.png;{category} {n}?;{category};{'PASS' if n < 4 else 'no'}")
    Path("labels.csv").write_text("\n".join(rows))
    return "--labels", "labels.csv"


def test_rates_a_routing_and_the_note_in_a_run(server, other_server):
    def lenient_on_text(call):
        return verdict(True) if "Text Rendering" in asked(call) else fair(call)

    def harsh_on_truth(call):
        if "Truthfulness 0" in asked(call):
            return chat("Hard to say.")
        return verdict(False) if "Truthfulness 1" in asked(call) else fair(call)

    server.answer, other_server.answer = lenient_on_text, harsh_on_truth
    settings = 'params = { temperature = 0, "a b" = { c = ["é", true] } }'
    calibrate = (*CALIBRATE, *write_labels(), *write_routing(settings, a=server, b=other_server))
    found = command_json(*calibrate)
    a, b = (found["judges"][name]["categories"] for name in "ab")
    assert a["Text Rendering"]["false_pass_rate"]["value"] == 1
    assert found["judges"]["a"]["false_pass_rate"]["value"] == 0.5
    assert b["Truthfulness"]["false_fail_rate"]["value"] == 1 / 3
    assert b["Truthfulness"]["undecided"] == 1

    proposed = read_routing(PROPOSED)
    assert proposed.categories == {"Text Rendering": ["b"], "Truthfulness": ["a", "b"]}
    assert proposed.judges == read_routing(Path("routing.toml")).judges
    assert "100% (4 of 4; 40% to 100%)" in command(*calibrate).stdout
    assert len(server.calls) == len(other_server.calls) == 16

    run = ("run", "imagegen", "--model", "baseline/blank", "--only", "subcategory=Photorealism")
    for judging in (("--routing", PROPOSED), judge_at(server, "a")):
        (note,) = (n for n in command_json(*run, *judging)["notes"] if "judge openai/a" in n)
        assert "false passes 50% (4 of 8;" in note
        assert "In Truthfulness: false passes 0 of 4" in note
    assert "Not measured in Professional Studio" in note
    (page,) = Path("runs").glob("*/report.html")
    assert "In Truthfulness: false passes 0 of 4" in page.read_text()
    notes = command_json(*run, *judge_at(server, "a"), "--judge-max-tokens", 999)["notes"]
    assert any("not measured" in note for note in notes)


def test_drawn_pictures_resume_and_grow_without_paying_twice(server):
    server.replies(verdict(True), error(500))
    calibrate = (*CALIBRATE, *judge_at(server), "--retries", 0)
    found = command_json(*calibrate, "--count", 2, status=1)
    assert (found["judges"]["openai/judge"]["unanswered"], found["routing"]) == (1, None)
    server.replies(verdict(True))
    judge = command_json(*calibrate, "--count", 8)["judges"]["openai/judge"]
    assert (judge["false_passes"], judge["true_passes"], len(judge["categories"])) == (4, 4, 4)
    assert len(server.calls) == 9


def test_labels_may_name_prompts_and_bad_ones_are_refused(server):
    server.answer = fair
    Path("a.png").write_bytes(grey(200))
    calibrate = (*CALIBRATE, *judge_at(server), "--labels", "labels.csv")
    name = "spatial-reasoning-counting-easy-p1"
    for rows, cause in [
        (f"a.png,{name},maybe", "line 2: 'label' must be pass or fail"),
        (f"b.png,{name},pass", "line 2: b.png does not exist"),
        (f"a.png,{name}x,pass", f"did you mean '{name}'"),
        (f"a.png,{name},pass\na.png,{name},fail", "line 3: an earlier row"),
    ]:
        Path("labels.csv").write_text(f"image,id,label\n{rows}\n")
        assert cause in command(*calibrate, status=2).stderr
    Path("labels.csv").write_text(f"image,id,label\na.png,{name},fail\n")
    judge = command_json(*calibrate)["judges"]["openai/judge"]
    assert judge["categories"]["Spatial Reasoning"]["false_passes"] == 1
    assert ["three pears" in asked(call) for call in server.calls] == [True]


def test_labels_without_categories_propose_a_routing_that_a_run_takes(server):
    server.answer = fair
    Path("a.png").write_bytes(grey(200))
    Path("b.png").write_bytes(grey(50))
    Path("labels.csv").write_text("image,question,label\na.png,Light?,yes\nb.png,Light?,no\n")
    command(*CALIBRATE, *judge_at(server), "--labels", "labels.csv")
    run = ("run", "imagegen", "--model", "baseline/blank", "--limit", 1, "--routing", PROPOSED)
    assert command_json(*run)["scored"] == 1


def test_a_key_given_in_place_of_its_variable_reaches_no_file(server):
    server.answer = fair
    calibrate = (*CALIBRATE, *judge_at(server), "--count", 2)
    command(*calibrate)  # now every reply is stored, and no key is looked up
    said = command(*calibrate, "--judge-api-key-env", "hf_mySecretKey", status=2).stderr
    assert "name of an environment variable" in said
    assert "mySecretKey" not in said + PROPOSED.read_text()


def test_an_edited_proposal_is_kept():
    calibrate = "calibrate", "imagegen", "--judge", "baseline/always-pass", "--count", 2
    for _ in range(2):
        command(*calibrate, "--out", "kept")
    (proposed,) = Path("kept").glob("*.toml")
    proposed.write_text(edited := proposed.read_text() + "# mine\n")
    command(*calibrate, "--out", "kept")
    assert [f.read_text() == edited for f in sorted(Path("kept").glob("*.toml"))] == [True, False]
