import json
from urllib.parse import quote, quote_plus

from hypothesis import given
from hypothesis import strategies as st

from realitybench.web.app.credentials import stored_in, written_in
from realitybench.web.app.masking import Masker
from tests.support.apps import write_task


@given(st.text("aZ9 \"'\\/&%é€", min_size=1, max_size=30), st.integers(12, 200))
def test_a_secret_is_masked_however_it_is_quoted_or_cut(end, cut):
    masker = Masker([secret := f"hunter{end}x"])
    for write in (str, str.upper, repr, json.dumps, quote, quote_plus):
        for text in (write(secret)[:cut], repr(write(secret))[:cut]):
            assert "hunter" not in masker.text(f"it sent {text}").lower()
        assert masker.text(f"<{write(secret)}>").strip("<'\">") == "[secret]"


def test_credentials_are_found_in_a_task_and_in_storage():
    task = write_task(
        headers={"Authorization": "Bearer abcd", "Cookie": "a=efgh; b=ijkl", "Accept": "text/csv"},
        session={
            "cookies": {"sid": "mnop", "theme": "dark"},
            "login": {"steps": [{"set": "password", "to": "qrst"}, {"set": "email", "to": "ann"}]},
        },
    )
    assert list(written_in(task)) == ["abcd", "efgh", "ijkl", "mnop", "qrst"]
    user = {"name": "user", "value": json.dumps({"name": "Ann", "tokens": ["one", "two"]})}
    state = {"origins": [{"origin": "http://localhost", "localStorage": [user]}]}
    assert list(stored_in(state)) == ["Ann", "one", "two"]
