import pytest

from realitybench.core.settings import ModelOptions
from realitybench.core.types import Item, Request
from realitybench.models.names import choose_model
from tests.support.quiz import Quiz


@pytest.fixture
def connect(server):
    """Makes a model on the test's server, as a function from a prompt to a Response."""

    def connect(name="openai/m", medium="text", **options):
        options = ModelOptions(**{"base_url": server.url + "/v1", **options})
        model = choose_model(name, Quiz(medium=medium), options)
        model.prepare()
        return lambda prompt="hello", **item: model.respond(Request(Item("i", prompt, **item)))

    return connect
