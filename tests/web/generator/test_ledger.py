import pytest

from realitybench.web.generator.feature import Broken
from realitybench.web.generator.sets import find_app
from realitybench.web.generator.simulation.calls import Write
from realitybench.web.generator.simulation.ledger import IntentLedger
from realitybench.web.generator.simulation.server import ApiServer


def test_an_addition_that_was_typed_over_may_be_made_after_a_rest_but_only_once():
    server = ApiServer(app := find_app("l1-repairs-bl-5d602310"), "seed")
    ledger, values = IntentLedger(server), server.draw()
    write = Write("add", values[app.title.key], values)
    ledger.mean(write).is_dropped = True
    ledger.close()

    server.commit(write, None)
    ledger.check_nothing_twice()
    ledger.check_all_made()

    ledger.close()
    server.commit(write, None)
    with pytest.raises(Broken, match="asked for it not at all"):
        ledger.check_nothing_twice()
