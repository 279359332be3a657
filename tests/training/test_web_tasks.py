import pytest

from realitybench.rewards import training_rows, trl_reward
from realitybench.web.training.apps import App


def grade(row, page):
    (found,) = trl_reward("web").grades([row["ground_truth"]], [page])
    return found


def richest():
    """Two apps at the top level, which have every kind of field between them."""
    rows = {row["id"]: row for row in training_rows("web", count=60, level=3, with_oracle=True)}
    kinds = {name: {f.kind for f in App.of(3, int(name[8:])).fields} for name in rows}
    return [
        next(rows[name] for name in rows if wanted <= kinds[name])
        for wanted in ({"number", "email"}, {"choice", "toggle"})
    ]


def test_a_seed_gives_its_own_tasks_and_none_twice():
    first, again, other = (training_rows("web", count=200, seed=seed) for seed in (0, 0, 1))
    assert first == again
    assert len({row["prompt"][0]["content"] for row in first}) == 200
    assert not {row["id"] for row in first} & {row["id"] for row in other}


def test_an_oracle_earns_everything():
    row = richest()[1]
    found = grade(row, row["completion"][0]["content"])
    assert [(c.name, c.observed) for c in found.checks if not c.passed] == []
    assert found.reward == pytest.approx(1)


def test_a_careless_page_fails_the_checks_of_its_faults():
    row = richest()[0]
    page = row["completion"][0]["content"]
    for careful, careless in {
        "!Number.isInteger": "false && !Number.isInteger",
        " < 1 ||": " < -1 ||",
        "if (!/^": "if (false && !/^",
        "if (!confirm": "if (false && !confirm",
        "row.textContent": "row.innerHTML",
    }.items():
        assert careful in page
        page = page.replace(careful, careless)
    app = App.of(3, int(row["id"][8:]))
    key = {field.kind: field.key.replace("_", "-") for field in app.fields}
    failed = {c.name.replace("_", "-") for c in grade(row, page).checks if not c.passed}
    assert failed == {
        f"{key['number']}-too-low",
        f"{key['email']}-malformed",
        "cancel",
        "row-markup",
    }
