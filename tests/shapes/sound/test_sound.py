from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw

from realitybench.core.errors import InputError
from realitybench.shapes import score_image_spec, score_sample_spec, verify
from realitybench.shapes.overlay import draw_overlay
from tests.support.cheats import cheats, honest_scene
from tests.support.differences import DIFFERENCES
from tests.support.painting import STYLES, paint
from tests.support.scenes import CASES, CONFORMANCE, RED_CIRCLE, group, picture, relation, task

EXAMPLES = [example for examples in DIFFERENCES.values() for example in examples]


def sound(image, spec):
    return verify(image, spec, rules="sound")


def failed(image, spec):
    return {failure.name for failure in sound(image, spec).failures}


def test_recorded_cases_get_their_true_verdict_and_only_a_pass_gets_the_whole_reward():
    labelled = [case for case in CASES if "satisfied" in case["note"] or "broken" in case["note"]]
    assert len(labelled) > 50
    for case in labelled:
        verdict = sound(CONFORMANCE / case["image"], case["spec"])
        assert verdict.passed == ("satisfied" in case["note"]), case["id"]
        assert verdict.training_reward == 1 if verdict.passed else verdict.training_reward < 0.9


def test_the_documented_differences_are_real():
    for example in EXAMPLES:
        image = example.picture()
        assert sound(image, example.task).passed == example.correct, example.asked
        assert verify(image, example.task, rules="published").passed != example.correct, (
            example.asked
        )


@pytest.mark.parametrize(("seed", "style"), list(enumerate(STYLES)), ids=STYLES)
def test_a_correct_scene_passes_in_every_style(seed, style):
    items, background, spec = honest_scene(seed)
    assert not failed(paint(items, background, [style], seed), spec)


def test_no_cheat_passes():
    items, background, spec = honest_scene(0)
    assert sound(paint(items, background), spec).passed
    for name, painter in cheats(items, background).items():
        assert not sound(painter([], 0), spec).passed, name


def test_every_result_names_its_rules():
    assert verify(RED_CIRCLE, task()).rules == "sound"
    assert sound(RED_CIRCLE, task()).rules == "sound"
    published = score_image_spec(RED_CIRCLE, task())[1]
    score, details = score_sample_spec(RED_CIRCLE, task(), rules="sound")
    assert score == 1
    assert details.keys() ^ published.keys() == {"visual_logic_sound_rules"}
    assert score_image_spec(RED_CIRCLE, {}, rules="sound")[1]["visual_logic_sound_rules"] == [1]


def test_unknown_rules_are_refused_even_with_an_invalid_task():
    with pytest.raises(InputError, match="unknown rules 'sond'"):
        score_image_spec(RED_CIRCLE, {}, rules="sond")


def test_the_reward_rises_with_each_step_towards_the_task():
    spec = task(group(count=2), group("b", "blue", "square"), relations=[relation("all_left_of")])
    square = ("blue", "square", 128, 200, 40)
    steps = [
        [],
        [square],
        [square, ("green", "circle", 230, 40, 40)],
        [square, ("red", "circle", 230, 40, 40)],
        [square, ("red", "circle", 230, 40, 40), ("red", "triangle", 230, 100, 40)],
        *(
            [square, ("red", "circle", x, 40, 40), ("red", "circle", x, 100, 40)]
            for x in (230, 150, 60)
        ),
    ]
    rewards = [sound(picture(*figures, side=256), spec).training_reward for figures in steps]
    assert (rewards[0], rewards[-1]) == (0, 1)
    assert all(a < b for a, b in pairwise(rewards))


def test_filling_the_picture_with_copies_earns_less_than_leaving_one_out():
    spec = task(group(count=2), group("b", "blue", "square"))
    square = ("blue", "square", 128, 230, 30)
    copies = [("red", "circle", 25 + 40 * (n % 6), 25 + 40 * (n // 6), 30) for n in range(24)]
    many, few = (sound(picture(square, *copies[:n], side=256), spec) for n in (24, 1))
    assert many.training_reward < few.training_reward / 3


def test_touching_objects_of_one_colour_are_counted_each():
    chain = picture(*(("red", "circle", x, 128, 60) for x in (70, 128, 186)), side=256)
    assert not failed(chain, task(group(count=3)))
    assert "exact_count" in failed(chain, task())


def test_a_partly_hidden_object_keeps_its_shape_until_too_little_shows():
    spec = task(group(), group("b", "blue", "square"))
    for x, hidden in ((170, False), (130, True)):
        image = picture(("red", "circle", 90, 128, 80), ("blue", "square", x, 128, 100), side=256)
        assert ("shape_attribute" in failed(image, spec)) == hidden


def test_a_band_of_colour_is_an_outline_unless_the_task_asks_for_a_container():
    image = picture(("blue", "circle", 128, 128, 120), ("red", "circle", 128, 128, 106), side=256)
    assert not failed(image, task())
    assert not failed(image, task(group(), group("b", "blue"), relations=[relation("inside")]))
    assert failed(image, task(group(colour="blue")))
    assert failed(image, task(forbidden=[{"color": "blue"}])) == {"forbidden"}


def test_grid_lines_are_stray_marks_since_prompts_ask_for_an_invisible_grid():
    image = picture(("red", "circle", 64, 64, 50), side=256)
    for line in ((128, 0, 128, 255), (0, 128, 255, 128)):
        ImageDraw.Draw(image).line(line, "black", 2)
    grid = {"type": "grid_cells", "rows": 2, "cols": 2, "cells": [[0, 0]]}
    assert failed(image, task(group(layout=grid))) == {"extras"}
    assert failed(image, task()) == {"extras"}


def test_text_is_told_from_other_marks():
    written = next(example for example in EXAMPLES if example.text)
    assert failed(written.picture(), written.task) == {"extras", "forbidden"}
    assert failed(DIFFERENCES["extras"][0].picture(), written.task) == {"extras"}


def test_a_large_pictures_regions_and_margins_are_in_its_own_pixels():
    image = picture(("red", "square", 500, 700, 200), ("blue", "square", 900, 700, 200), side=1500)

    def verdict(margin):
        left = relation("left_of", margin_px=margin)
        return sound(
            image, task(group(shape="square"), group("b", "blue", "square"), relations=[left])
        )

    assert verdict(390).passed and not verdict(410).passed
    (region,) = verdict(0).constraints[0].regions
    assert region.box == pytest.approx((400, 600, 600, 800), abs=3)
    assert region.mask().sum() == region.area == pytest.approx(200**2, rel=0.04)
    assert draw_overlay(image, verdict(410), "two squares").startswith(b"\x89PNG")


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (9, 7), (96, 96)])
def test_noise_of_any_size_fails_with_next_to_no_reward(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    verdict = sound(Image.fromarray(noise), task(forbidden=[{"type": "text"}]))
    assert not verdict.passed
    assert 0 <= verdict.training_reward < 0.05


def test_the_pale_edge_of_a_red_square_is_no_part_of_the_pink_circle_beside_it():
    figures = ("red", "square", 201, 208, 48), ("pink", "circle", 250, 208, 48)
    spec = task(group("a", "red", "square"), group("b", "pink"), background={"color": "light gray"})
    assert not failed(picture(*figures, background="light gray"), spec)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("red", (139, 0, 0), (110, 62, 48)),
        ("orange", (215, 135, 60), (210, 180, 140)),
        ("yellow", (255, 255, 150), (189, 183, 107)),
        ("green", (0, 100, 0), (75, 80, 40)),
        ("cyan", (110, 200, 205), (0, 110, 110)),
        ("blue", (0, 0, 128), (100, 115, 150)),
        ("purple", (128, 0, 128), (50, 30, 65)),
        ("pink", (255, 182, 193), (170, 125, 145)),
    ],
)
def test_a_colour_is_what_a_person_would_call_it(name, right, wrong):
    for colour in (right, wrong):
        image = Image.new("RGB", (128, 128), "white")
        ImageDraw.Draw(image).ellipse((30, 30, 98, 98), colour)
        assert sound(image, task(group(colour=name))).passed == (colour == right)


def test_a_frame_around_the_picture_is_no_hollow_square():
    for inset, is_square in ((4, False), (60, True)):
        image = Image.new("RGB", (512, 512), "white")
        ImageDraw.Draw(image).rectangle((inset, inset, 511 - inset, 511 - inset), None, "red", 10)
        assert sound(image, task(group(shape="square"))).passed == is_square


def test_a_pentagon_on_another_object_is_no_circle():
    spec = task(group(shape="square"), group("b", "yellow"))
    for corners in (5, 60):
        image = picture(("red", "square", 128, 128, 200), side=256)
        ImageDraw.Draw(image).regular_polygon((128, 128, 27), corners, 20, "yellow")
        assert sound(image, spec).passed == (corners == 60)


def test_a_larger_stray_mark_costs_more_and_no_mark_pays():
    rewards = []
    for side in (0, 12, 60, 120):
        image = picture(("red", "circle", 60, 60, 60), side=256)
        image.paste("gray", (120, 120, 120 + side, 120 + side))
        rewards.append(sound(image, task(group(count=2))).training_reward)
    assert all(a > b for a, b in pairwise(rewards))
