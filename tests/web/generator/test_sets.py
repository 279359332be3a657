import json
from collections import Counter
from datetime import timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

import realitybench
from realitybench.core.errors import InputError
from realitybench.rewards import training_rows
from realitybench.web.generator.features import FEATURES
from realitybench.web.generator.features.values import ZONES
from realitybench.web.generator.grading import schedules
from realitybench.web.generator.grading.plan import plan_app_checks
from realitybench.web.generator.oracle import oracle_page
from realitybench.web.generator.sets import LEVELS, app_of, apps, find_app, hard_items, split_of
from realitybench.web.generator.ticket import sentences, write_ticket
from realitybench.web.suite import Web


def test_the_hard_set_has_every_level_feature_and_domain():
    items = hard_items()
    assert Counter(i.tags["level"][0] for i in items) == {"1": 6, "2": 6, "3": 8, "4": 10, "5": 18}
    assert len({name for item in items for name in item.tags["feature"]}) == len(FEATURES) == 11
    assert len({item.tags["domain"] for item in items}) == 14
    assert {split_of(app_of(item)) for item in items} == {"hard"}


def test_every_check_cites_its_ticket_and_has_a_counterfactual():
    for item in hard_items():
        cited, page = sentences(app := app_of(item)), oracle_page(app)
        for check in plan_app_checks(app):
            assert cited[check.sentence] in item.prompt
            assert f'fault("{check.counterfactual}")' in page


def test_a_seed_gives_its_own_apps_and_no_split_shares_one():
    def tickets(seed, split):
        return [write_ticket(app) for app in islice(apps(seed, LEVELS, split), 50)]

    test, train, other = tickets(3, "test"), tickets(3, "train"), tickets(4, "test")
    assert test == tickets(3, "test")
    assert len({*test, *train, *other}) == 150


def test_a_generated_folder_is_a_set_and_is_never_overwritten(tmp_path):
    made = realitybench.generate("web", tmp_path, seed=5, count=4, level="4-5")
    assert made["levels"] == {4: 2, 5: 2}
    items = realitybench.items("web", tmp_path)
    assert [item.prompt for item in items] == [write_ticket(find_app(item.id)) for item in items]
    realitybench.generate("web", tmp_path, seed=5, count=6, level="4-5")
    with pytest.raises(InputError, match="holds other apps"):
        realitybench.generate("web", tmp_path, seed=6)
    with pytest.raises(InputError, match="level"):
        realitybench.generate("web", tmp_path, level=6)
    (tmp_path / "apps.jsonl").write_text(json.dumps({"id": "l1-loans-xy-00000000", "prompt": "p"}))
    with pytest.raises(InputError, match="is no id"):
        realitybench.items("web", tmp_path)


def test_training_leaves_out_the_apps_of_a_test_split(tmp_path):
    for split in ("train", "test"):
        realitybench.generate("web", tmp_path / split, count=2, split=split)
    train, test = ((tmp_path / split / "apps.jsonl").read_text() for split in ("train", "test"))
    (mixed := tmp_path / "mixed.jsonl").write_text(train + test)
    ids = [
        [row["id"] for row in rows]
        for rows in (training_rows("web", mixed), training_rows("web", count=2))
    ]
    assert ids[0] == ids[1]


def test_only_generated_apps_get_the_higher_token_limit():
    assert [Web().for_data(data).max_tokens for data in (None, "web:hard")] == [32_768, 64_000]


def test_the_commands_take_an_apps_id(cli, warm):
    item = hard_items()[0]
    assert cli.json("prompt", item.id)["prompt"] == item.prompt
    assert "has its own server" in cli("grade", item.id, "http://127.0.0.1:9", status=2).stderr


@pytest.mark.parametrize("zone", ZONES, ids=lambda zone: zone.name)
def test_a_zone_agrees_with_the_database(zone):
    for change in (zone.forward, zone.back):
        for instant in (change + timedelta(minutes=m) for m in (-600, -1, 0, 600)):
            wall = instant.astimezone(ZoneInfo(zone.name))
            assert zone.wall(instant).replace(tzinfo=None) == wall.replace(tzinfo=None)


def test_shrinking_keeps_only_the_steps_that_matter():
    async def replay(steps):
        return steps if {3, 11} <= set(steps) else None

    with pytest.raises(StopIteration) as done:
        schedules.shrink(list(range(20)), list(range(20)), replay).send(None)
    assert done.value.value == [3, 11]
