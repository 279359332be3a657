"""Apps by id and by seed, the shipped set, and the folder that holds a fresh one."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole
from realitybench.core.io.records import check_format
from realitybench.core.io.tables.table import Table
from realitybench.core.levels import read_levels
from realitybench.core.progress import Progress
from realitybench.core.types import Item
from realitybench.web.generator.app import FEATURES_AT, WebApp
from realitybench.web.generator.domains import DOMAINS
from realitybench.web.generator.features import BASICS, FEATURES
from realitybench.web.generator.ticket import write_ticket

HARD, FILE, FORMAT = "web:hard", "apps.jsonl", 1
LEVELS = tuple(FEATURES_AT)
STAGE = "Composing"

Split = Literal["test", "train", "hard"]

_SHARES: Sequence[Split] = ("hard", "test", "test", "test", "train", "train", "train", "train")
_ID = re.compile(r"l[1-5]-([a-z]+)-([a-z]+)-([0-9a-f]{8})")


def find_app(name: str) -> WebApp | None:
    """None if the name is no app's id."""
    if not (parts := _ID.fullmatch(name)) or parts[1] not in DOMAINS:
        return None
    kinds = [kind for kind in FEATURES if kind.letter in parts[2]]
    if len(kinds) not in FEATURES_AT.values():
        return None
    app = WebApp(DOMAINS[parts[1]], (BASICS, *kinds), parts[3])
    return app if app.id == name else None


def app_of(item: Item) -> WebApp | None:
    """None for a task of `web:v1`'s kind."""
    return find_app(item.truth) if isinstance(item.truth, str) else None


def app_item(app: WebApp, prompt: str = "") -> Item:
    """Its truth is only its id, so that a corrected check changes no set's digest."""
    tags = {
        "level": (str(app.level),),
        "feature": tuple(sorted(kind.name for kind in app.kinds[1:])),
        "domain": (app.domain.plural,),
    }
    return Item(app.id, prompt or write_ticket(app), app.id, tags=tags)


def split_of(app: WebApp) -> Split:
    """By its ticket, so that two ids which happen to give the same one are never apart."""
    return _SHARES[_lot(write_ticket(app))[0] % len(_SHARES)]


def apps(seed: int, levels: Sequence[int], split: Split) -> Iterator[WebApp]:
    """Without end. The levels take turns, so a larger set begins with the smaller one."""
    tickets = set[bytes]()
    for number, level in enumerate(cycle(levels)):
        for attempt in count():
            app = _compose(f"{seed}/{split}/{level}/{number}/{attempt}", level)
            if split_of(app) == split and (ticket := _lot(write_ticket(app))) not in tickets:
                tickets.add(ticket)
                yield app
                break


def _compose(seed: str, level: int) -> WebApp:
    chosen = sorted(FEATURES, key=lambda kind: _lot(f"{seed} {kind.name}"))[: FEATURES_AT[level]]
    domain = min(DOMAINS, key=lambda name: _lot(f"{seed} {name}"))
    kinds = (kind for kind in FEATURES if kind in chosen)
    return WebApp(DOMAINS[domain], (BASICS, *kinds), _lot(seed).hex()[:8])


def _lot(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def hard_items() -> list[Item]:
    names = Path(__file__).with_name("hard.txt").read_text("utf-8").split()
    return [app_item(app) for app in map(find_app, names) if app]


def apps_file(data: str | None) -> Path | None:
    """The table that `data` names, if it is a generated set."""
    path = Path(data or "")
    path = path / FILE if path.is_dir() else path
    return path if data and path.suffix.lower() == ".jsonl" and path.is_file() else None


def read_items(path: Path) -> list[Item]:
    items: dict[str, Item] = {}
    for row in Table(path, {"id": (), "prompt": ()}, {"format": ()}):
        check_format(path, row.number("format") if "format" in row else FORMAT, FORMAT)
        if not (app := find_app(row.text("id"))):
            raise row.error(f"{row.text('id')!r} is no id that 'generate web' gives")
        if app.id in items:
            raise row.error(f"{app.id} comes twice")
        items[app.id] = app_item(app, row.text("prompt"))
    if not items:
        raise InputError(f"{path} holds no apps")
    return list(items.values())


Level = Annotated[int, Field(ge=LEVELS[0], le=LEVELS[-1])]


class AppSetSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seed: NonNegativeInt = 0
    count: Annotated[int, Field(ge=1, le=20_000)] = 40
    level: Annotated[Sequence[Level], BeforeValidator(read_levels), Field(min_length=1)] = LEVELS
    split: Literal["test", "train"] = "test"

    def apps(self) -> Iterator[WebApp]:
        return islice(apps(self.seed, self.level, self.split), self.count)


def write_set(spec: AppSetSpec, out: Path, progress: Progress) -> dict[str, Any]:
    progress.start(STAGE, spec.count)
    lines, levels, features = [], Counter[int](), Counter[str]()
    for app in spec.apps():
        item = app_item(app)
        row = {"format": FORMAT, "id": item.id, "level": app.level}
        lines.append(json.dumps({**row, "features": item.tags["feature"], "prompt": item.prompt}))
        levels[app.level] += 1
        features.update(item.tags["feature"])
        progress.advance(STAGE)
    path, content = out / FILE, "\n".join([*lines, ""]).encode()
    try:
        # Someone may have paid for answers to what is there.
        if path.exists() and not content.startswith(path.read_bytes()):
            raise InputError(f"{path} holds other apps; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    about = {"seed": spec.seed, "split": spec.split, "apps": spec.count, "file": str(path)}
    return {**about, "levels": dict(sorted(levels.items())), "features": dict(features)}
