"""What the user and other people have meant to do, held against what the server has done."""

from dataclasses import dataclass, field
from typing import Any

from realitybench.web.generator.feature import Broken, require
from realitybench.web.generator.fields import Record
from realitybench.web.generator.simulation.calls import ApiCall, Write
from realitybench.web.generator.simulation.screen import says
from realitybench.web.generator.simulation.server import ApiServer

Claim = tuple[str, str]  # a message's word and title


@dataclass(eq=False)
class Intent:
    write: Write
    first_call: int  # how many the server had seen before
    first_change: int
    is_users: bool
    form: str = ""
    typed: dict[str, str] = field(default_factory=dict)  # by label
    was_offline: bool = False
    is_dropped: bool = False  # by the user, so that it may or may not take effect
    was_kept: bool = False  # its text has been seen on the screen, after it was refused
    messages: set[str] = field(default_factory=set)  # the words of those that it has had

    @property
    def title(self) -> str:
        return self.write.title


class IntentLedger:
    """Intents are open from one rest to the next."""

    def __init__(self, server: ApiServer) -> None:
        self.server, self.app = server, server.app
        self.stale: set[str] = set()  # titles whose changes the page need not know of yet
        self.was_refused: set[str] = set()
        self.intents: list[Intent] = []
        self.close()

    def close(self) -> None:
        server = self.server
        # The page may go on trying an addition that the user has typed over.
        dropped = (i for i in self.intents if i.is_dropped and i.write.kind == "add")
        self.intents = [i for i in dropped if not self.is_made(i) and not self.refusal(i)]
        self._before = {server.titles[number]: dict(r) for number, r in server.records.items()}
        self._first_change = len(server.changes)
        server.faults, server.refused, server.troubled_at = [], [], None

    def mean(self, write: Write, is_users: bool = True, **more: Any) -> Intent:
        counts = len(self.server.calls), len(self.server.changes)
        self.intents.append(intent := Intent(write, *counts, is_users, **more))
        return intent

    def of_user(self, title: str | None = None) -> list[Intent]:
        return [i for i in self.intents if i.is_users and title in (None, i.title)]

    def is_made(self, intent: Intent) -> bool:
        write, record = intent.write, self.server.find(intent.title)
        if write.kind == "edit" and record and write.values.items() <= record.items():
            return True
        since = self.server.changes[intent.first_change :]
        return any(change.write.covers(write) for change in since)

    def refusal(self, intent: Intent) -> ApiCall | None:
        """The call with which the page has heard that this will never be made."""
        return None if self.is_made(intent) else self._final_call(intent)

    def _final_call(self, intent: Intent) -> ApiCall | None:
        return next((c for c in self._calls(intent) if c.answer and c.answer.is_final), None)

    def is_owed(self, intent: Intent) -> bool:
        """Whether the page has yet to bring it about."""
        is_settled = intent.is_dropped or self.is_made(intent) or self.refusal(intent)
        return not is_settled and not self.is_superseded(intent)

    def is_superseded(self, intent: Intent) -> bool:
        later = (i.write for i in self.intents[self.intents.index(intent) + 1 :])
        return intent.write.kind != "add" and any(
            write.kind == "delete" or write.values.keys() >= intent.write.values.keys()
            for write in later
            if write.title == intent.title
        )

    def _calls(self, intent: Intent) -> list[ApiCall]:
        since = self.server.calls[intent.first_call :]
        return [call for call in since if call.carries(intent.write)]

    def _may_be_made(self, intent: Intent) -> bool:
        """For all that the page can know."""
        doubt = False
        for call in self._calls(intent):
            if not call.answer:
                doubt |= not call.stayed_home
            elif call.answer.status not in (401, 429, 503):
                doubt = False
        return doubt

    def hear(self, before: set[Claim], alerts: list[str], statuses: list[str]) -> set[Claim]:
        """Judge each message that was not there before. Gives those that are there now."""
        names = self.app.names
        titles = {*self.server.titles.values(), *(intent.title for intent in self.intents)}
        kinds = (names.saved, statuses), (names.rejected, alerts), (names.unconfirmed, alerts)
        now = {(word, t) for word, texts in kinds if texts for t in titles if says(texts, word, t)}
        for word, title in sorted(now - before):
            self.server.story.append(f"The page said “{word}: {title}”.")
            intents = self.of_user(title)
            for intent in intents:
                intent.messages.add(word)
            if intents and word == names.saved and not any(map(self.is_made, intents)):
                seen = f"It said “{word}: {title}” before the server had done it."
                raise Broken("honest", seen, "a false success")
            if intents and word == names.rejected and not self._has_met_refusal(title):
                if all(map(self.is_made, intents)):
                    raise Broken("honest", f"It said “{word}: {title}” of a change that was made.")
                require(
                    not all(self.is_made(i) or self._may_be_made(i) for i in intents),
                    "honest",
                    f"It said “{word}: {title}”, though an attempt that had no usable reply "
                    "might have made the change.",
                )
        return now

    def _has_met_refusal(self, title: str) -> bool:
        calls = self.server.calls[self.of_user(title)[0].first_call :]
        refused = (call for call in calls if call.reply and call.reply.is_final)
        return any(write.title == title for call in refused for write in call.writes)

    def check_nothing_twice(self) -> None:
        """Nor anything that nobody has asked for. No waiting will mend these."""
        server, made = self.server, self.server.changes[self._first_change :]
        for write in (change.write for change in made if change.write.kind != "edit"):
            times = sum(change.write[:2] == write[:2] for change in made)
            meant = sum(intent.write[:2] == write[:2] for intent in self.intents)
            did = {"add": "added", "delete": "deleted", "tally": "acted on"}[write.kind]
            seen = f"The server {did} “{write.title}” {_times(times)}"
            if times > meant:
                seen += f", and the user asked for it {_times(meant)}."
                raise Broken("once", seen, "a write made twice" * bool(meant))
        for title in (server.titles[number] for number in server.records):
            self._check_fields(title, only_strays=True)

    def check_all_made(self) -> None:
        for intent in filter(self.is_owed, self.of_user()):
            what = {"tally": "action on", "add": "adding of", "delete": "deletion of"}
            seen = f"The {what.get(intent.write.kind, 'change to')} “{intent.title}”"
            raise Broken("stuck", f"{seen} never took effect on the server.")
        for title in (self.server.titles[number] for number in self.server.records):
            self._check_fields(title, only_strays=False)

    def _check_fields(self, title: str, only_strays: bool) -> None:
        """A field must end with the value that was meant last. A stray one was never meant."""
        record, intents = (
            self.server.find(title) or {},
            [i for i in self.intents if i.title == title],
        )
        first: Record = self._before.get(title) or {self.app.flag.key: False}
        for one in (*self.app.editable, self.app.flag):
            right, last = [first.get(one.key)], None
            for intent in (intent for intent in intents if one.key in intent.write.values):
                is_firm = not intent.is_dropped and not self._final_call(intent)
                if not only_strays and is_firm and self.is_made(intent):
                    right, last = [], intent
                right.append(intent.write.values[one.key])
            if record[one.key] not in right:
                has, meant = one.typed(record[one.key]), one.typed(right[-1])
                has, meant = (
                    (str(record[one.key]), str(right[-1])) if has == meant else (has, meant)
                )
                who = "someone else had made it" if last and not last.is_users else "it should be"
                raise Broken(
                    "once" if last is None or last.is_users else "fields",
                    f"On the server, {one.label} of “{title}” is “{has}”, but {who} “{meant}”.",
                )


def _times(count: int) -> str:
    return {0: "not at all", 1: "once", 2: "twice"}.get(count, f"{count} times")
