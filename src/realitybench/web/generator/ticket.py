"""An app's prompt: a ticket with an API reference."""

from collections.abc import Iterable

from realitybench.web.generator.app import WebApp

_NAMES = (
    "Screen-reader users and our end-to-end tests rely on the accessible names that are quoted "
    'here. A name may go on after the quoted words, as in "{edit} Oak shelf". Layout and styling '
    "are yours; the window is 1280 px wide."
)
_FREEDOM = (
    "How you meet these needs is up to you: show a change at once or only when it is confirmed, "
    "and disable controls while they are busy or leave them on. The needs hold in every "
    "combination, and for every kind of request."
)
_DELIVERY = (
    "Reply with one complete HTML file, with its CSS and JavaScript inline. It runs in a current "
    "Chromium, in a secure context, and cannot load anything from other hosts. Call the API from "
    "the page itself, and not from a worker."
)


def sentences(app: WebApp) -> dict[str, str]:
    """All that a check may cite, by key."""
    parts = (part for feature in app.features for part in (feature.screen(), feature.needs()))
    return {key: sentence for part in parts for key, sentence in part.items()}


def write_ticket(app: WebApp) -> str:
    domain, features = app.domain, app.features
    return "\n\n".join(
        [
            f"# Build the {domain.plural} page",
            f"This is the page on which {domain.users} keep their {domain.plural}. Several people "
            f"work on the same {domain.plural} at once, over a network that cannot be trusted. "
            "The API below is live, at the page's own origin.",
            "## The screen",
            _NAMES.format(edit=app.names.edit),
            _bullets(line for feature in features for line in feature.screen().values()),
            "## What the user needs",
            _FREEDOM,
            *(f"### {f.heading}\n\n{_bullets(f.needs().values())}" for f in features),
            "## API reference",
            _bullets(line for feature in features for line in feature.reference()),
            "## Delivery",
            _DELIVERY,
        ]
    )


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
