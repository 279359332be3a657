"""Which judges are asked about which prompt, and in what order."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from realitybench.core.errors import InputError, in_judge_terms, name_some, suggest
from realitybench.core.io.params import read_headers, read_params
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import read_toml
from realitybench.core.judges import Judge
from realitybench.core.store.manifest import short_hash
from realitybench.core.suite import Identities
from realitybench.core.types import Item, ItemSet
from realitybench.imagegen.options import Options
from realitybench.imagegen.prompts import CATEGORIES, category_of
from realitybench.imagegen.setup import JudgeSetup
from realitybench.imagegen.verdicts import Style

log = logging.getLogger(__name__)

FORMAT = 1

Route = Annotated[list[str], Field(min_length=1)]  # the preferred judge, then its fallbacks


@dataclass(frozen=True)
class RoutedJudge(Judge):
    """One judge of a routing."""

    style: Style = "reasoned"

    def __post_init__(self) -> None:
        """A proposed routing repeats the entry, also where no call had to look the key up."""
        super().__post_init__()
        name = self.api_key_env
        if name and name not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,39}", name):
            raise ValueError("api_key_env takes the name of an environment variable that is set")


def _nested(entry: Any) -> Any:
    """A file gives the prices as price_input and so on."""
    if not isinstance(entry, dict):
        return entry
    prices = {n.removeprefix("price_"): v for n, v in entry.items() if n.startswith("price_")}
    return {n: v for n, v in entry.items() if not n.startswith("price_")} | {"prices": prices}


class Routing(BaseModel):
    """Each list of judges names the preferred one, and then its fallbacks."""

    model_config = ConfigDict(extra="forbid")

    default: Route | None = None  # The judges of every prompt that nothing else covers.
    # Whether a judge that a prompt's `vlm` column names goes before the category's and the default.
    vlm_column: bool = True
    calibration: Path | None = None  # The judges' measured error, which results then state.
    # The judges, by a name of your choice. Each has a `model`, and may have `base_url`,
    # `api_key_env`, `headers`, `params`, `max_tokens`, `style`, `timeout`, `price_input`,
    # `price_output` and `price_call`, as the `--judge-` flags do. `auth_scheme` is the word before
    # the key. Two entries with the same model, address, parameters and token limit are one judge.
    judges: Annotated[
        dict[str, Annotated[RoutedJudge, BeforeValidator(_nested)]], Field(min_length=1)
    ]
    categories: dict[str, Route] = {}  # The judges of each category.
    rows: dict[str, Route] = {}  # The judges of a prompt or a test, by its id. They go first.

    @model_validator(mode="after")
    def _names_its_own_judges(self) -> Self:
        for route in (self.default or [], *self.categories.values(), *self.rows.values()):
            for name in route:
                if name not in self.judges:
                    raise ValueError(f"no judge is called {name!r}; {suggest(name, self.judges)}")
        return self

    def setups(self, identities: Identities) -> dict[str, JudgeSetup]:
        first: dict[str, str] = {}
        for name, entry in self.judges.items():
            twin = first.setdefault(short_hash(identities[name]), name)
            if self.judges[twin].api_key_env != entry.api_key_env:
                log.warning(
                    "The judges %s and %s are one model at one address; only the key of %s is used",
                    *(twin, name, twin),
                )
        return {
            name: JudgeSetup(identity=dict(identities[name]), style=entry.style)
            for name, entry in self.judges.items()
        }

    def routes(self, items: ItemSet) -> dict[str, list[str]]:
        """By item. A name that fits nothing is an error, since a typo would change the judge."""
        every = items.items
        _check_known("category", self.categories, [*CATEGORIES, *map(category_of, every)])
        _check_known("row", self.rows, [*(item.id for item in every), *_tagged(every, "test")])
        unknown = sorted(set(_tagged(every, "vlm")) - self.judges.keys())
        if self.vlm_column and unknown:
            log.warning(
                "The 'vlm' column names judges that the routing lacks: %s", name_some(unknown)
            )
        routes = {item.id: self._route(item) for item in every}
        if unrouted := [name for name, route in routes.items() if not route]:
            raise InputError(f"the routing has no judge for {name_some(unrouted)}; add a default")
        return routes

    def _route(self, item: Item) -> list[str]:
        if own := _look_up(self.rows, [item.id, *item.tags.get("test", ())]):
            return list(dict.fromkeys(own))
        named = [n for n in item.tags.get("vlm", ()) if self.vlm_column and n in self.judges]
        usual = _look_up(self.categories, [category_of(item)]) or self.default or []
        return list(dict.fromkeys([*named, *usual]))


def chosen_routing(options: Options) -> Routing | None:
    if options.routing:
        return read_routing(options.routing)
    if not options.judge:
        return None
    flags = {
        name.removeprefix("judge_"): value
        for name, value in vars(options).items()
        if name.startswith("judge_") and value is not None
    }
    params = read_params(flags.pop("param", []), "--judge-param")
    flags["headers"] = read_headers(flags.pop("header", []), "--judge-header")
    judges = {options.judge: {"model": options.judge, "params": params, **flags}}
    try:
        return load(Routing, {"judges": judges, "default": [options.judge], "vlm_column": False})
    except InputError as error:
        raise InputError(in_judge_terms(error)) from None


def read_routing(path: Path) -> Routing:
    routing = read_toml(path, "a routing file", FORMAT, partial(load, Routing))
    routing.calibration = routing.calibration and path.parent / routing.calibration
    return routing


def _tagged(items: Sequence[Item], tag: str) -> list[str]:
    return [value for item in items for value in item.tags.get(tag, ())]


def _check_known(what: str, routes: Mapping[str, Route], known: Sequence[str]) -> None:
    folded = {name.casefold() for name in known}
    for name in routes:
        if name.casefold() not in folded:
            hint = suggest(name, dict.fromkeys(known))
            raise InputError(f"the routing names the {what} {name!r}, which no prompt has; {hint}")


def _look_up(routes: Mapping[str, Route], names: Sequence[str]) -> Route | None:
    folded = {name.casefold(): route for name, route in routes.items()}
    return next((folded[name.casefold()] for name in names if name.casefold() in folded), None)
