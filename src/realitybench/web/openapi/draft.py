"""A task's endpoints from a document's operations, and a first guess at its journeys."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote, urlsplit

import tomli_w

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import MOST_BYTES
from realitybench.web.openapi.document import Document, Node, Operation, items, table
from realitybench.web.openapi.samples import NULL, Samples, as_data, bound, choices, snake, type_of
from realitybench.web.tasks.routes import origin_of
from realitybench.web.tasks.schema import FORMAT, WebTask

MOST_FIELDS = 8  # of a form that requires none

_ADVICE = """\
# Drafted from an OpenAPI document, which knows the API and not the pages. Before you grade:
# - Delete the journeys that your app does not have, and give each of the others its `start`.
# - Make each control's `names` fit its label, and each journey's `shows` what the page shows.
# - Set `api` to where the app under test sends its requests. That address is never connected to.
"""
_SESSION_ADVICE = "# - Say in [session] how a visitor signs in, and give it a `login_page`.\n"
_REFUSALS = {409: "That conflicts with another change", 422: "That could not be processed"}
_REFUSALS |= {400: "That request is not valid", 403: "You are not allowed to do that"}
_BUTTONS = {"DELETE": ["delete", "remove"], "POST": ["create", "add", "save", "submit", "send"]}
_SIGN_IN = "log_?in|sign_?in|session|token|auth"
_SIGN_UP = "regist|sign_?up"


def draft(document: Document, only: Sequence[str], journeys: Sequence[str]) -> tuple[WebTask, str]:
    """The task and its file. With no names, `only` and `journeys` take every operation."""
    operations = _chosen(list(document.operations()), only, "--only")
    if not operations:
        raise InputError("the document has no GET, POST, PUT, PATCH or DELETE under its paths")
    task = _Draft(document, operations).task(_chosen(operations, journeys, "--journey"))
    text = _ADVICE + _SESSION_ADVICE * ("headers" in task) + "\n" + tomli_w.dumps(task)
    if len(text.encode(errors="replace")) > MOST_BYTES:
        raise InputError(f"{len(operations):,} operations are too many for a task; give --only")
    return load(WebTask, task, "the draft"), text


def _chosen(operations: list[Operation], wanted: Sequence[str], flag: str) -> list[Operation]:
    known = [name for operation in operations for name in operation.names]
    for one in wanted:
        if not any(fnmatchcase(name, one) for name in known):
            raise InputError(
                f"{flag}: no operation is {one!r}; {suggest(one, dict.fromkeys(known))}"
            )
    return [
        operation
        for operation in operations
        if any(fnmatchcase(name, one) for name in operation.names for one in wanted or "*")
    ]


class _Draft:
    def __init__(self, document: Document, operations: list[Operation]) -> None:
        self._document, self._samples = document, Samples(document)
        # The first endpoint that fits answers, so /articles/feed must come before /articles/:slug.
        self._operations = sorted(operations, key=lambda operation: operation.path.count("{"))
        required = Counter(filter(None, map(self._credential, operations)))
        self._header = required.most_common(1)[0][0] if required else None
        self._controls: Node = {}
        self._endpoints: Node = {}
        self._checks: dict[str, list[Node]] = {"journeys": [], "invalid": [], "scenarios": []}
        self._session: Node = {}
        self._bare_reads: list[Node] = []  # with no text to look for, so journeys only if need be

    def task(self, with_journeys: list[Operation]) -> Node:
        for operation in self._operations:
            self._add(operation, any(operation is other for other in with_journeys))
        self._checks["journeys"] = self._checks["journeys"] or self._bare_reads
        title = str(table(self._document.root.get("info")).get("title") or "app")
        task = {
            "format": FORMAT,
            "id": snake(title).replace("_", "-") or "app",
            "name": _words(title),
            "api": self._api(),
            "values": self._samples.values,
            "headers": self._header and {self._header[0]: {"like": self._header[1]}},
            "session": self._session,
            "controls": self._controls,
            "endpoints": self._endpoints,
            **self._checks,
        }
        return {key: part for key, part in task.items() if part}

    def _add(self, operation: Operation, has_journey: bool) -> None:
        method, path, node = operation
        name = snake(node.get("operationId", "")) or snake(f"{method} {path}")
        while name in (*self._endpoints, "keyboard", "names", "phone", "page"):
            name += "_2"
        words = _words(node.get("summary") or name.replace("_", " "))
        journey: Node = {"id": name.replace("_", "-"), "name": words, "endpoint": name}
        has_password = any("password" in at[-1].lower() for at, _, _ in self._fields(operation))
        is_open = has_password and method == "POST" and not self._credential(operation)
        signs_in = is_open and bool(
            re.search(_SIGN_IN, f"{name} {path.rpartition('/')[2]}".lower())
        )
        typed: Node = {}
        if method != "GET" and (has_journey or signs_in):
            typed = self._fill_form(operation, journey, signs_in, has_journey)
        self._endpoints[name] = endpoint = self._endpoint(operation, typed)
        if signs_in and not self._session:
            self._session["login"] = {"start": "/login", "steps": journey["steps"]}
        if not has_journey:
            return
        if is_open:
            journey |= {"start": "/login"} if signs_in else {}
            journey |= {"signed_in": False, "confirms": False}
        elif method == "GET":
            if not self._expect_rows(journey, endpoint["reply"]):
                self._bare_reads.append(journey | {"confirms": False})
                return
        elif shown := [text for text in self._prose(endpoint["reply"]) if text in typed.values()]:
            journey |= {"shows": shown[:1], "confirms": False}
        self._checks["journeys"].append(journey)

    def _endpoint(self, operation: Operation, typed: Node) -> Node:
        # A segment such as {name}.json is matched whole.
        parts = [
            f":{snake(found[1])}"
            if (found := re.search(r"\{(.*?)\}", part))
            else quote(part, "%@:$,")
            for part in re.split("[?#]", operation.path)[0].split("/")
        ]
        responses = table(operation.node.get("responses"))
        good = min((code for code in responses if code.startswith("2")), default="default")
        schema = self._content(responses.get(good))[1]
        example = as_data(self._example(responses.get(good)))
        reply = example if schema is None else self._samples.reply(schema, typed)
        endpoint: Node = {"route": f"{operation.method} {'/'.join(parts)}"}
        endpoint |= {"status": int(good)} if re.fullmatch("2(?!00)[0-9]{2}", good) else {}
        endpoint["reply"] = (NULL if good == "204" else {}) if reply is None else reply
        if self._header and self._credential(operation) != self._header:
            endpoint["public"] = True
        if status := next((code for code in _REFUSALS if str(code) in responses), None):
            endpoint["refusal"] = {"status": status, "error": _REFUSALS[status]}
            schema = self._content(responses[str(status)])[1]
            body = schema and self._samples.reply(schema, {}, _REFUSALS[status])
            endpoint["refusal"] |= {"reply": body} if _REFUSALS[status] in str(body) else {}
        return endpoint

    def _fill_form(
        self, operation: Operation, journey: Node, signs_in: bool, checked: bool
    ) -> Node:
        """Gives what is typed, by property name."""
        fields = list(self._fields(operation))
        fields = [field for field in fields if field[2]] or fields[:MOST_FIELDS]
        is_json = "json" in self._body(operation)[0]
        steps, typed, sends, wrong = [], {}, dict[str, Any](), dict[str, Node]()
        for at, schema, is_required in fields:
            control, value = self._field(schema, at[-1], journey["endpoint"])
            key = self._control(snake(at[-1]) or "field", control)
            steps.append({"set": key, "to": [str(value)] if control["kind"] == "choice" else value})
            if control["kind"] == "file":
                journey["uploads"] = True
                continue
            typed[at[-1]], place = value, sends
            for outer in at[:-1]:
                place = place.setdefault(outer, {})
            place[at[-1]] = value
            if control.get("type") == "email":
                wrong[f"malformed {key}"] = {key: "nobody"}
            elif control["kind"] == "number" and (least := bound(schema, "minimum")) is not None:
                wrong[f"too small {key}"] = {key: least - 1}
            elif control["kind"] == "text" and is_required and not any("blank" in w for w in wrong):
                wrong[f"blank {key}"] = {key: ""}
        verb = snake(journey["name"]).partition("_")[0]
        usual = _BUTTONS.get(operation.method, ["save", "update"])
        if re.search(_SIGN_UP, snake(journey["name"])):
            usual = ["sign up", *usual]
        names = (
            ["sign in", "log in"] if signs_in else list(dict.fromkeys(filter(None, [verb, *usual])))
        )
        button = {"kind": "button", "names": names, "submits": bool(steps)}
        journey["steps"] = [*steps, {"press": self._control(f"{snake(names[0])}_button", button)}]
        journey |= {"sends": sends} if is_json and sends else {}
        for what, change in wrong.items() if checked else ():
            title = f"{journey['name'].capitalize()}: a {what.replace('_', ' ')} is not sent"
            self._check("invalid", journey, what, title, change=change)
        return typed

    def _field(self, schema: Node, name: str, prefix: str) -> tuple[Node, Any]:
        """Its control, and what a user gives it."""
        control: Node = {"kind": "text", "names": [snake(name).replace("_", " ") or _words(name)]}
        kind, form = type_of(schema), schema.get("format")
        if kind == "file" or form == "binary":
            return control | {"kind": "file"}, {"name": "sample.pdf"}
        if kind == "boolean":
            return control | {"kind": "toggle"}, True
        if listed := choices(schema):
            return control | {"kind": "choice"}, listed[-1]  # the first may be chosen already
        if kind in ("integer", "number") or form == "date":
            control["kind"] = "date" if form == "date" else "number"
        elif marked := re.search("email|password", f"{form} {name.lower()}"):
            control["type"] = marked[0]
        return control, self._samples.scalar(schema, name, prefix)

    def _control(self, key: str, control: Node) -> str:
        while self._controls.setdefault(key, control) != control:
            key += "_2"
        return key

    def _expect_rows(self, journey: Node, reply: Any) -> bool:
        """False if the reply has no text to look for."""
        prose = list(self._prose(reply))
        if not (label := next((t for t in prose if re.search("title|name", t)), [*prose, ""][0])):
            return False
        journey |= {"shows": [label], "confirms": False}
        if isinstance(reply, list):
            journey["empty"] = []
        elif isinstance(reply, dict) and not self._prose_outside_lists(reply):
            blank = {list: [], int: 0}
            journey["empty"] = {key: blank.get(type(part), part) for key, part in reply.items()}
        markup = f"<i>{label}</i>"
        title = f"{journey['name'].capitalize()}: markup in the data stays text"
        more = {"category": "input_robustness", "as_text": [markup]}
        self._check(
            "scenarios", journey, "markup", title, **more, reply=_swapped(reply, label, markup)
        )
        return True

    def _check(self, kind: str, journey: Node, what: str, title: str, **keys: Any) -> None:
        name = f"{journey['id']}--{snake(what).replace('_', '-')}"
        self._checks[kind].append({"id": name, "name": title, "journey": journey["id"], **keys})

    def _prose(self, part: Any) -> Iterator[str]:
        if isinstance(part, dict | list):
            for inner in part.values() if isinstance(part, dict) else part:
                yield from self._prose(inner)
        elif self._samples.is_prose(part):
            yield part

    def _prose_outside_lists(self, reply: Node) -> bool:
        return any(any(self._prose(part)) for part in reply.values() if not isinstance(part, list))

    def _fields(self, operation: Operation) -> Iterator[tuple[tuple[str, ...], Node, bool]]:
        """Each of the body that a user fills in: its path, schema, and if it is required."""
        left = [((), self._document.schema(self._body(operation)[1]), True)]
        for at, outer, is_needed in left:
            for name, node in outer["properties"].items():
                schema = self._document.schema(node)
                field: Any = ((*at, name), schema, is_needed and name in outer["required"])
                if schema.get("readOnly") or name == "id" or type_of(schema) == "array":
                    continue
                if type_of(schema) != "object":
                    yield field
                elif len(at) < 2:
                    left.append(field)

    def _body(self, operation: Operation) -> tuple[str, Any]:
        if "requestBody" in operation.node:
            return self._content(operation.node["requestBody"])
        given = [self._document.resolve(one) for one in items(operation.node.get("parameters"))]
        for parameter in given:  # as Swagger 2 has it
            if parameter.get("in") == "body":
                return "application/json", parameter.get("schema")
        form = {str(one.get("name")): one for one in given if one.get("in") == "formData"}
        required = [name for name, one in form.items() if one.get("required")]
        return "form", {"properties": form, "required": required}

    def _content(self, node: object) -> tuple[str, Any]:
        """A body's media type and schema, JSON if there is a choice."""
        found = self._document.resolve(node)
        content = table(found.get("content"))
        kind = min(content, key=lambda kind: "json" not in kind, default="")
        return kind.replace("*/*", "json"), table(content.get(kind, found)).get("schema")

    def _example(self, node: object) -> object:
        found = self._document.resolve(node)
        media = table(table(found.get("content")).get("application/json"))
        named = (
            self._document.resolve(one).get("value")
            for one in table(media.get("examples")).values()
        )
        in_swagger = table(found.get("examples")).get("application/json")
        return media.get("example") or next(named, in_swagger)

    def _credential(self, operation: Operation) -> tuple[str, str] | None:
        """The header that it must carry, and a pattern for its value."""
        root = self._document.root
        ways = items(operation.node.get("security", root.get("security")))
        known = table(root.get("components")).get(
            "securitySchemes", root.get("securityDefinitions")
        )
        if not ways or not all(ways):
            return None
        scheme = self._document.resolve(table(known).get(next(iter(table(ways[0])), "")))
        kind, name = scheme.get("type"), str(scheme.get("name"))
        if kind == "apiKey":
            places = {"header": (name, "."), "cookie": ("Cookie", f"{re.escape(name)}=.")}
            return places.get(str(scheme.get("in")))
        word = snake(scheme.get("scheme") or ("basic" if kind == "basic" else "bearer"))
        return ("Authorization", f"^{word.capitalize()} (?!null|undefined).") if kind else None

    def _api(self) -> str:
        root = self._document.root
        server = table([*items(root.get("servers")), None][0])
        scheme = [*items(root.get("schemes")), "https"][0]
        host = f"{scheme}://{root['host']}" if root.get("host") else ""
        url = str(server.get("url") or f"{host}{root.get('basePath') or ''}")
        for name, variable in table(server.get("variables")).items():
            url = url.replace(f"{{{name}}}", str(table(variable).get("default")))
        path = quote(urlsplit(re.sub(r"[\[\]]", "", url)).path.strip("/."), "/%@:")
        return origin_of(url) * ("{" not in url) + f"/{path}" * bool(path)


def _words(text: object) -> str:
    """On one line, with nothing that would be taken for a placeholder."""
    return " ".join(re.sub(r"[{}\ud800-\udfff]", "", str(text)).split())[:80].rstrip(".") or "app"


def _swapped(part: Any, old: str, new: str) -> Any:
    if isinstance(part, dict):
        return {key: _swapped(inner, old, new) for key, inner in part.items()}
    if isinstance(part, list):
        return [_swapped(inner, old, new) for inner in part]
    return new if part == old else part
