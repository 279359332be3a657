"""What a browser context stores, read and written as Playwright's storage state."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.web.app.credentials import State
from realitybench.web.browser.chromium import Context
from realitybench.web.browser.devtools import BrowserError
from realitybench.web.tasks.routes import origin_of


async def read_state(context: Context, origins: Iterable[str]) -> State:
    cookies = (await context.send("Storage.getCookies"))["cookies"]
    found = await _at_each(context, dict.fromkeys(origins, "read()"))
    return {
        "cookies": cookies,
        "origins": [one for one in found if one["localStorage"] or one["indexedDB"]],
    }


async def write_state(context: Context, state: State) -> None:
    await context.send("Storage.setCookies", cookies=list(map(_for_chromium, state["cookies"])))
    calls = {origin_of(one["origin"]): f"write({json.dumps(one)})" for one in state["origins"]}
    try:
        await _at_each(context, {origin: call for origin, call in calls.items() if origin})
    except RuntimeError as error:
        raise InputError(f"the storage state cannot be restored: {error}") from None


def _for_chromium(cookie: dict[str, Any]) -> dict[str, Any]:
    if isinstance(site := cookie.get("partitionKey"), str):
        is_embedded = cookie.get("_crHasCrossSiteAncestor", True)
        return cookie | {
            "partitionKey": {"topLevelSite": site, "hasCrossSiteAncestor": is_embedded}
        }
    return cookie


async def _at_each(context: Context, calls: dict[str, str]) -> list[Any]:
    """Call storage.js in a blank page at each origin, of which no server hears."""
    if not calls:
        return []
    source = Path(__file__).with_name("storage.js").read_text(encoding="utf-8").strip()
    tab, results = await context.new_tab(), []
    blank = {"responseCode": 200, "body": ""}
    blank["responseHeaders"] = [{"name": "content-type", "value": "text/html"}]
    tab.on(
        "Fetch.requestPaused",
        lambda asked: tab.send("Fetch.fulfillRequest", requestId=asked["requestId"], **blank),
    )
    await tab.send("Fetch.enable")
    for origin, call in calls.items():
        if error := (await tab.send("Page.navigate", url=origin + "/")).get("errorText"):
            raise BrowserError(error)
        reply = await tab.send(
            "Runtime.evaluate", expression=f"{source}.{call}", awaitPromise=True, returnByValue=True
        )
        if problem := reply.get("exceptionDetails"):
            raise RuntimeError(problem["exception"].get("className", "an error"))
        results.append(reply["result"].get("value"))
    await tab.send("Page.close")
    return results
