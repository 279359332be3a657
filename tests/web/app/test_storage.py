import pytest
from playwright.async_api import async_playwright

from realitybench.core.errors import InputError
from realitybench.web.app.storage import read_state, write_state
from realitybench.web.browser.backend import Backend
from realitybench.web.browser.tab import Tab
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import find_task

STORE = """new Promise((resolve) => {
  localStorage.token = "ünd", document.cookie = "sid=1; max-age=9999";
  const user = { name: "Ann", at: new Date(5), key: Uint8Array.of(1, 200), none: null, n: 7n };
  Object.assign(indexedDB.open("auth", 3), { onsuccess: () => resolve(), onupgradeneeded() {
    const users = this.result.createObjectStore("users", { keyPath: "name" });
    users.createIndex("both", ["name", "at"]);
    users.add(Object.assign(user, { friends: [user] }));
    this.result.createObjectStore("plain").add({ d: "no date" }, 0);
  } });
})"""
RECALL = """new Promise((resolve) => indexedDB.open("auth").onsuccess = ({ target }) => {
  const work = target.result.transaction(["users", "plain"]);
  const found = work.objectStore("users").index("both").get(["Ann", new Date(5)]);
  const plain = work.objectStore("plain").get(0);
  work.oncomplete = (_, user = found.result) => resolve([localStorage.token, document.cookie,
    target.result.version, String(user.key), user.none, user.n === 7n, user.friends[0] === user,
    plain.result]);
})"""
RECALLED = ["ünd", "sid=1", 3, "1,200", None, True, True, {"d": "no date"}]


@pytest.fixture
def origin():
    server = BROWSER.start().server
    yield (added := server.add_origin(Backend(find_task("login"), Site("")).handle))
    server.remove_origin(added)


async def saved_by_playwright(origin):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=BROWSER.chromium.program)
        page = await browser.new_page()
        await page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        await page.goto(origin)
        await page.evaluate(STORE)
        return await page.context.storage_state(indexed_db=True)


async def restore(state, origin):
    """What a page then finds, and the state as it is read again."""
    context = await BROWSER.chromium.new_context()
    try:
        await write_state(context, state)
        tab = await Tab(BROWSER.chromium).start_in(context, None)
        await tab.load(origin)
        call = {"expression": RECALL, "awaitPromise": True, "returnByValue": True}
        (reply,) = await tab.send(("Runtime.evaluate", call))
        return reply["result"]["value"], await read_state(context, [origin])
    finally:
        await context.close()


def test_playwrights_state_is_restored_and_so_is_our_copy_of_it(origin):
    found, copy = BROWSER.run(restore(BROWSER.run(saved_by_playwright(origin)), origin))
    assert found == RECALLED
    assert BROWSER.run(restore(copy, origin))[0] == RECALLED


def state_with(origin, encoded):
    store = {"name": "s", "indexes": [], "records": [{"key": 1, "valueEncoded": encoded}]}
    database = {"name": "auth", "version": 1, "stores": [store]}
    return {"cookies": [], "origins": [{"origin": origin, "indexedDB": [database]}]}


async def stored_again(state, origin):
    context = await BROWSER.chromium.new_context()
    try:
        await write_state(context, state)
        (database,) = (await read_state(context, [origin]))["origins"][0]["indexedDB"]
        return database["stores"][0]["records"][0]["valueEncoded"]
    finally:
        await context.close()


def test_an_older_playwrights_records_are_read_and_unknown_ones_refused(origin):
    older = {"o": [{"k": "all", "v": {"a": [{"v": "NaN"}, {"ref": 1}], "id": 2}}], "id": 1}
    now = ["o", "all", ["a", {"v": "NaN"}, {"ref": 1}]]
    assert BROWSER.run(stored_again(state_with(origin, older), origin)) == now
    with pytest.raises(InputError, match="cannot be restored"):
        BROWSER.run(stored_again(state_with(origin, {"new": 1}), origin))
