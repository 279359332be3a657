"""The page that solves an app, and its variants that have faults."""

import json
from collections.abc import Iterable
from pathlib import Path

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import ScriptedScenario

_PARTS = Path(__file__).with_name("features") / "oracle"


def settings_of(app: WebApp) -> str:
    """What the ticket says of names, fields and routes, as JSON."""
    fields = {
        name: [{**vars(field), "kind": field.kind} for field in fields]
        for name, fields in (("fields", [app.title, *app.editable]), ("tallies", app.tallies))
    }
    settings = {
        **{feature.name: feature.settings() for feature in app.features},
        **fields,
        "flag": vars(app.flag),
        "names": app.names._asdict(),
        "contract": app.contract._asdict(),
    }
    return json.dumps(settings, default=str)


def oracle_page(app: WebApp, faults: Iterable[str] = ()) -> str:
    script = [
        f"const APP = {settings_of(app)};",
        f"const FAULTS = {json.dumps(sorted(faults))};",
        *((_PARTS / f"{feature.name}.js").read_text("utf-8") for feature in app.features),
        "page.start();",
    ]
    return (_PARTS / "frame.html").read_text("utf-8").replace("/*script*/", "\n".join(script))


def naive_page(app: WebApp) -> str:
    """One that works in the demo, and has every other fault."""
    parts = (part for kind in app.kinds for part in vars(kind).values())
    careless = (part for part in parts if isinstance(part, ScriptedScenario) and not part.is_demo)
    return oracle_page(app, {scenario.counterfactual for scenario in careless})
