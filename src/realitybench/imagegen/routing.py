"""Which judges are asked about which prompt, and in what order."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.judges import Judge
from realitybench.core.params import read_params
from realitybench.core.run.costs import Prices
from realitybench.core.run.manifest import short_hash
from realitybench.core.suite import Identities
from realitybench.core.toml_files import read_toml
from realitybench.core.types import Item, ItemSet
from realitybench.imagegen.options import Options
from realitybench.imagegen.prompts import CATEGORIES
from realitybench.imagegen.setup import Seat
from realitybench.imagegen.verdicts import Style

log = logging.getLogger(__name__)

FORMAT = 1

Price = Annotated[float | None, Field(ge=0, allow_inf_nan=False)]
Route = Annotated[list[str], Field(min_length=1)]  # the preferred judge, then its fallbacks


class Entry(BaseModel):
    """One judge of a routing."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str
    base_url: str | None = None
    api_key_env: str | None = None
    auth_scheme: Annotated[str | None, Field(pattern=r"^[A-Za-z]{1,20}$")] = None
    params: dict[str, JsonValue] = {}
    max_tokens: Annotated[int | None, Field(ge=1)] = None
    timeout: Annotated[float | None, Field(gt=0)] = None
    style: Style = "reasoned"
    price_input: Price = None
    price_output: Price = None
    price_call: Price = None

    @model_validator(mode="after")
    def _has_both_prices(self) -> Self:
        if (self.price_input is None) != (self.price_output is None):
            raise ValueError("a judge's input and output prices go together; one may be 0")
        return self

    @model_validator(mode="after")
    def _holds_no_key(self) -> Self:
        """A proposed routing repeats the entry, also where no call had to look the key up."""
        name = self.api_key_env
        if name and name not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,39}", name):
            raise ValueError("api_key_env takes the name of an environment variable that is set")
        return self

    @property
    def judge(self) -> Judge:
        prices = Prices(self.price_input, self.price_output, self.price_call)
        rest = self.model_dump(exclude={"style", "price_input", "price_output", "price_call"})
        return Judge(**rest, prices=prices)


class Routing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    default: Route | None = None
    vlm_column: bool = True  # whether a judge that a row names in its file goes first
    calibration: Path | None = None
    judges: Annotated[dict[str, Entry], Field(min_length=1)]
    categories: dict[str, Route] = {}
    rows: dict[str, Route] = {}  # by the id of a prompt, or of a test

    @model_validator(mode="after")
    def _names_its_own_judges(self) -> Self:
        for route in (self.default or [], *self.categories.values(), *self.rows.values()):
            for name in route:
                if name not in self.judges:
                    raise ValueError(f"no judge is called {name!r}; {suggest(name, self.judges)}")
        return self

    def seats(self, identities: Identities) -> dict[str, Seat]:
        first: dict[str, str] = {}
        for name, entry in self.judges.items():
            twin = first.setdefault(short_hash(identities[name]), name)
            if self.judges[twin].api_key_env != entry.api_key_env:
                log.warning(
                    "The judges %s and %s are one model at one address; only the key of %s is used",
                    *(twin, name, twin),
                )
        return {
            name: Seat(identity=dict(identities[name]), style=entry.style)
            for name, entry in self.judges.items()
        }

    def routes(self, items: ItemSet) -> dict[str, list[str]]:
        """By item. A name that fits nothing is an error, since a typo would change the judge."""
        every = items.items
        _check_known("category", self.categories, [*CATEGORIES, *_tagged(every, "category")])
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
        usual = _look_up(self.categories, item.tags["category"]) or self.default or []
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
    judges = {options.judge: {"model": options.judge, "params": params, **flags}}
    return _validated({"judges": judges, "default": [options.judge], "vlm_column": False})


def read_routing(path: Path) -> Routing:
    routing = read_toml(path, "a routing file", FORMAT, _validated)
    routing.calibration = routing.calibration and path.parent / routing.calibration
    return routing


def _validated(stored: dict[str, Any]) -> Routing:
    try:
        return Routing.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]  # without its value, which may be a key put in the wrong place
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = (Entry if len(first["loc"]) > 1 else Routing).model_fields
            cause = f"there is no such setting; {suggest(first['loc'][-1], known)}"
        raise InputError(f"{place}: {cause}" if place else cause) from None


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
