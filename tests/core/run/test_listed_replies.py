import csv
import json
from pathlib import Path

import pytest

from realitybench.core.run.imported import read_answers

REPLY = '{\n  "adequate": true,\n  "note": "it\'s 👍"\n}'


def read(*cells, as_csv):
    with (path := Path("replies")).open("w", newline="", encoding="utf-8") as file:
        if as_csv:
            csv.writer(file).writerows([("id", "response"), *enumerate(cells)])
        else:
            file.writelines(
                json.dumps({"id": n, "response": c}) + "\n" for n, c in enumerate(cells)
            )
    answers = read_answers(path, "text", ids := [str(n) for n in range(len(cells))])
    return [answers[name].text for name in ids]


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize("cell", [[REPLY], [[REPLY]], json.dumps([REPLY])], ids=range(3))
def test_a_reply_may_be_logged_as_a_list_of_one(cell, as_csv):
    assert read(cell, cell, [""], as_csv=as_csv) == [REPLY, REPLY, None]


def test_a_models_own_list_stays_as_it_is():
    assert read('["a"]', '["a", "b"]', as_csv=True) == ['["a"]', '["a", "b"]']
