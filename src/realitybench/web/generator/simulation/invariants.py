"""What must hold once things have settled. Each function raises `Broken`."""

from collections import Counter
from typing import TYPE_CHECKING

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import Broken, require
from realitybench.web.generator.fields import Record, has_words
from realitybench.web.generator.simulation.ledger import Intent
from realitybench.web.generator.simulation.screen import EDITOR, NEW, Screen, ShownRow, named, says

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser


def check_at_rest(user: "PatientUser", screen: Screen) -> None:
    check_typed(user, screen)
    user.ledger.check_all_made()
    _check_forms(user, screen)
    check_rows(user, screen)
    _check_messages(user, screen)
    for feature in user.server.features:
        feature.inspect(user, screen)


def check_typed(user: "PatientUser", screen: Screen) -> None:
    for form, typed in user.drafts.items():
        for label, text in words_of(user.app, typed).items():
            held = screen.forms.get(form, {}).get(label)
            now = "is gone" if held is None else f"holds “{held}”"
            require(held == text, "typed", f"{label}, where the user had typed “{text}”, {now}.")
    for intent in user.ledger.of_user():
        is_wanted = not intent.is_dropped and not user.ledger.is_superseded(intent)
        if is_wanted and not intent.was_kept and user.ledger.refusal(intent):
            for text in missing_words(user.app, intent, screen):
                seen = (
                    f"The change to “{intent.title}” was refused, and the typed “{text}” is lost."
                )
                raise Broken("typed", seen)


def words_of(app: WebApp, typed: dict[str, str]) -> dict[str, str]:
    """A page may rewrite a number or a time, so only words are compared."""
    labels = [field.label for field in (app.title, *app.editable) if field.kind == "text"]
    return {label: text for label, text in typed.items() if label in labels}


def missing_words(app: WebApp, intent: Intent, screen: Screen) -> list[str]:
    return [t for t in words_of(app, intent.typed).values() if not has_words(screen.text, t)]


def is_held(app: WebApp, intent: Intent, screen: Screen) -> bool:
    """Whether the change is still in its form."""
    form = screen.forms.get(intent.form)
    return form is not None and words_of(app, intent.typed).items() <= form.items()


def _check_forms(user: "PatientUser", screen: Screen) -> None:
    for intent in filter(user.ledger.is_made, user.ledger.of_user()):
        if intent.form == NEW and is_held(user.app, intent, screen):
            raise Broken("add", f"“{intent.title}” has been added, and the form still holds it.")
    is_closed = EDITOR not in screen.forms or EDITOR in user.drafts
    require(is_closed, "edit", "The editor is still open, with nothing left to save.")


def check_rows(user: "PatientUser", screen: Screen) -> None:
    """Where the list has pages, its rows must be the beginning of the server's."""
    server, stale = user.server, user.ledger.stale
    for title, times in Counter(screen.titles).items():
        require(times == 1, "true", f"The list shows “{title}” {times} times.")
    listed = {server.titles[record["id"]]: record for record in server.listed(user.view)}
    rows = [row for row in screen.rows if row.title not in stale]
    for row in rows:
        why = "does not belong in this view" if server.find(row.title) else "is not on the server"
        require(row.title in listed, "true", f"The list shows “{row.title}”, which {why}.")
        check_row(user.app, row, listed[row.title])
    wanted, shown = [title for title in listed if title not in stale], [row.title for row in rows]
    if screen.rows and user.more and screen.has_button(user.more):
        wanted = wanted[: len(shown)]
    for title in wanted:
        require(title in shown, "true", f"The list lacks “{title}”, which the server has.")
    require(shown == wanted, "list", f"The rows are not newest first: {', '.join(shown)}.")


def check_row(app: WebApp, row: ShownRow, record: Record) -> None:
    check_values(app, f"The row of “{row.title}”", row.text, record, "true")
    ticked, flag = named(row.boxes, app.flag.label), app.flag
    require(ticked is not None, "tick", f"The row of “{row.title}” has no checkbox “{flag.label}”.")
    seen = f"{flag.label} of “{row.title}” is {flag.typed(ticked)}"
    require(ticked == record[flag.key], "true", f"{seen}, and the server has the opposite.")
    for tally in app.tallies:
        seen = f"The row of “{row.title}” does not show “{tally.typed(record[tally.key])}”"
        require(tally.is_shown(record[tally.key], row.text), "true", f"{seen}: “{row.text}”.")


def check_values(app: WebApp, place: str, text: str, record: Record, sentence: str) -> None:
    for field in app.editable:
        value = record[field.key]
        seen = f"{place} does not show the server's {field.label}, “{field.typed(value)}”"
        require(field.is_shown(value, text), sentence, f"{seen}. It reads “{text[:300]}”.")


def _check_messages(user: "PatientUser", screen: Screen) -> None:
    names, ledger = user.app.names, user.ledger
    for title in dict.fromkeys(intent.title for intent in ledger.of_user()):
        if title not in ledger.was_refused and all(map(ledger.is_made, ledger.of_user(title))):
            for word in (names.unconfirmed, names.rejected):
                seen = f"It still says “{word}: {title}”, long after the change was made."
                require(not says(screen.alerts, word, title), "current", seen)
