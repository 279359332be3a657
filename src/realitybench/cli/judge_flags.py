"""The flags of one judge, for the commands that do not get them from a suite's options."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli.asking import option

if TYPE_CHECKING:
    from realitybench.imagegen.suite import Imagegen


def _option(text: str, **more: Any) -> Any:
    return option("The judge", text, **more)


Judge = Annotated[str | None, typer.Option(help="The judge: openai/NAME or hf/NAME.")]
BaseUrl = Annotated[str | None, _option("Its endpoint.")]
ApiKeyEnv = Annotated[str | None, _option("The environment variable with its key.", metavar="NAME")]
Param = Annotated[list[str] | None, _option("A field for each request.", metavar="KEY=VALUE")]
MaxTokens = Annotated[int | None, _option("Its longest reply.", min=1)]
Style = Annotated[str | None, _option("reasoned, or one-word for a small model.")]
PriceInput = Annotated[float | None, _option("Dollars per million input tokens.", min=0)]
PriceOutput = Annotated[float | None, _option("Dollars per million output tokens.", min=0)]
PriceCall = Annotated[float | None, _option("Dollars per call.", min=0)]


def suite_with(arguments: Mapping[str, Any]) -> "Imagegen":
    """The imagegen suite, with those of a command's arguments that are its options."""
    from realitybench.core.registry import load_suite, option_names
    from realitybench.imagegen.suite import Imagegen

    given = {name: arguments.get(name) for name in option_names(Imagegen.name)}
    suite = load_suite(Imagegen.name, {k: v for k, v in given.items() if v not in (None, (), [])})
    assert isinstance(suite, Imagegen)
    return suite
