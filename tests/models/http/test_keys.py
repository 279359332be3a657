"""Only the choice of key is tested for remote hosts: nothing is sent to one."""

import pytest

from realitybench import InputError
from realitybench.core.settings import ModelOptions
from realitybench.models.http.keys import checked_url, find_key


@pytest.fixture(autouse=True)
def _keys(monkeypatch, _isolated):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key\n")
    monkeypatch.setenv("OPENROUTER_API_KEY", "router-key")
    monkeypatch.setenv("BROKEN", "two\nlines")


@pytest.mark.parametrize(
    ("url", "named", "key"),
    [
        ("https://api.openai.com/v1", None, "openai-key"),
        ("http://localhost:8000/v1", None, "openai-key"),
        ("http://[::1]:8000/v1", None, "openai-key"),
        ("https://openrouter.ai/api/v1", None, "router-key"),
        ("http://api.openai.com/v1", None, None),
        ("https://api.openai.com.example/v1", None, None),
        ("https://localhost.example/v1", None, None),
        ("https://models.example/v1", "OPENAI_API_KEY", "openai-key"),
        ("https://api.openai.com/v1", "OPENROUTER_API_KEY", "router-key"),
    ],
)
def test_which_key_a_host_gets(url, named, key):
    assert find_key(url, named, "OPENAI_API_KEY") == key


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: find_key("https://queue.fal.run", None, ""), "FAL_KEY"),
        (lambda: find_key("http://localhost", "UNSET_KEY", ""), "UNSET_KEY"),
        (lambda: find_key("http://localhost", "sk-hidden", ""), "name of an environment variable"),
        (lambda: find_key("http://localhost", "BROKEN", ""), "no key has"),
        (lambda: checked_url("https://me:hidden@models.example"), "--api-key-env"),
        (lambda: checked_url("https://models.example/v1?key=hidden"), "--api-key-env"),
        (lambda: ModelOptions(params={"api_key": "hidden"}), "--api-key-env"),
    ],
)
def test_errors_about_keys_do_not_repeat_them(attempt, cause):
    with pytest.raises(InputError, match=cause) as caught:
        attempt()
    assert "hidden" not in str(caught.value)
