"""What a task knows that no report may show: its secrets, cookies and storage state."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.io.text import open_text
from realitybench.web.app.addresses import Addresses, host_of, is_loopback
from realitybench.web.tasks.routes import origin_of
from realitybench.web.tasks.schema import WebTask

SHORTEST_SECRET = 4

_CREDENTIAL = re.compile("auth|token|key|secret|sess|sid|jwt|[cx]srf", re.IGNORECASE)
_PASSWORD = re.compile("passw|passphrase|passcode", re.IGNORECASE)

State = dict[str, Any]  # Playwright's storage state


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: str
    value: str


class _Cookie(_Entry):
    domain: str
    path: str = "/"


class _Origin(BaseModel):
    model_config = ConfigDict(extra="allow")
    origin: str
    localStorage: list[_Entry] = []


class _State(BaseModel):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


class Credentials(NamedTuple):
    secrets: dict[str, str]  # by placeholder
    state: State


def read_credentials(task: WebTask) -> Credentials:
    """At the time of grading, so that the task itself never holds them."""
    secrets = {name: os.environ.get(variable, "") for name, variable in task.secrets.items()}
    for name, value in secrets.items():
        if not value:  # the variable is not named, since it may be the secret put in its place
            raise InputError(f"set the environment variable that secrets.{name} names in the task")
        if len(value.strip()) < SHORTEST_SECRET:
            raise InputError(f"the secret {name} is too short to be kept out of reports")
    file = task.session.storage_state
    return Credentials(secrets, _read_state(Path(file)) if file else {"cookies": [], "origins": []})


def _read_state(path: Path) -> State:
    what = "a storage state of Playwright's"
    if not path.is_file():
        raise InputError(f"the storage state {path.name} does not exist; its path is from the task")
    try:
        with open_text(path, what) as file:
            return load(_State, parse_json(file.read())).model_dump()
    except ValueError as error:
        raise InputError(f"{path.name} is not {what}: {error}") from None


def first_state(task: WebTask, stored: State, addresses: Addresses) -> State:
    """A state that was saved on this machine holds for the app at any port or name."""
    app, host = addresses.origin, host_of(addresses.origin)
    origins, cookies = list(stored["origins"]), list(stored["cookies"])
    if app not in (origin_of(one["origin"]) for one in origins):
        local = [one for one in origins if is_loopback(host_of(one["origin"]))]
        origins += [{**one, "origin": app} for one in local[:1]]
    if host not in (cookie["domain"] for cookie in cookies):
        cookies += [{**one, "domain": host} for one in cookies if is_loopback(one["domain"])]
    for origin in sorted({app, *addresses.apis}):
        place: dict[str, Any] = {"domain": host_of(origin), "path": "/"}
        if addresses.is_other_site(origin):
            place |= {"sameSite": "None", "secure": True}
        cookies += [{"name": n, "value": v, **place} for n, v in task.session.cookies.items()]
    return {"cookies": cookies, "origins": origins}


def written_in(task: WebTask) -> Iterator[str]:
    """The credentials in a task itself: in its headers and cookies, and its passwords."""
    tables: list[Mapping[str, object]] = [task.headers, task.session.cookies]
    for table in (*tables, *(endpoint.headers for endpoint in task.endpoints.values())):
        for name, value in table.items():
            if isinstance(value, str) and name.lower() == "cookie":
                yield from re.findall("=([^;]+)", value)
            elif isinstance(value, str) and _CREDENTIAL.search(name):
                yield from value.split()[-1:]  # after any "Bearer"
    for way in (task.session.login, *task.journeys):
        for step in way.steps if way else ():
            control = task.controls[step.set] if step.set else None
            if control and _PASSWORD.search(f"{step.set} {control.type} {control.names}"):
                yield str(step.to)


def stored_in(part: object, key: str = "") -> Iterator[str]:
    """Each text that a storage state holds as a value, also inside JSON."""
    if isinstance(part, dict):
        for name, inner in part.items():
            if key or name not in ("origin", "name", "domain", "path", "sameSite"):
                yield from stored_in(inner, key or ("value" if name.startswith("value") else ""))
    elif isinstance(part, list):
        for inner in part:
            yield from stored_in(inner, key)
    elif isinstance(part, str) and key:
        with suppress(ValueError):
            if isinstance(parsed := parse_json(part), dict | list | str):
                yield from stored_in(parsed, key)
                return
        yield part
