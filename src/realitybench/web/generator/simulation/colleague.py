"""Someone else, who changes the same records while the user works."""

from typing import Any

from realitybench.web.generator.fields import Field, Record
from realitybench.web.generator.simulation.calls import Write
from realitybench.web.generator.simulation.ledger import IntentLedger
from realitybench.web.generator.simulation.server import GROUPS


class Colleague:
    def __init__(self, ledger: IntentLedger) -> None:
        self._ledger, self._server, self._app = ledger, ledger.server, ledger.app

    def add(self, group: str = GROUPS[0]) -> str:
        values = self._server.draw(group)
        title: str = values[self._app.title.key]
        self._make(Write("add", title, values), None, f"added “{title}”")
        return title

    def edit(self, title: str, field: Field, value: Any = None) -> Any:
        value = field.draw(self._server.rng) if value is None else value
        told = f"set {field.label} of “{title}” to “{field.typed(value)}”"
        self._make(Write("edit", title, {field.key: value}), self._server.find(title), told)
        return value

    def delete(self, title: str) -> None:
        self._make(Write("delete", title, {}), self._server.find(title), f"deleted “{title}”")

    def _make(self, write: Write, record: Record | None, told: str) -> None:
        if record or write.kind == "add":
            self._server.story.append(f"Someone else {told}.")
            self._ledger.mean(write, is_users=False)
            self._server.commit(write, record)
            if not self._app.has("live"):
                self._ledger.stale.add(write.title)
