"""What `realitybench doctor` checks for the web suite."""

import os
import sys
from dataclasses import replace
from functools import partial

from playwright.async_api import Error

from realitybench.core.errors import InputError, first_line
from realitybench.core.extras import pip_command, typed
from realitybench.core.needs import Need
from realitybench.web.browser.chromium import HOW_TO_GET, SETTING
from realitybench.web.grading.shared_browser import require_browser
from realitybench.web.options import ALLOW_NO_SANDBOX, NO_SANDBOX


def needs() -> list[Need]:
    """Chromium, and then its sandbox if it starts."""
    browser = partial(Need, "Chromium", "to grade pages", True)
    install = f"{typed(sys.executable)} -m playwright install --with-deps chromium"
    try:
        program, major, sandboxed = require_browser()
    except InputError as error:
        command = f"unset {SETTING}; {install}" if os.environ.get(SETTING) else install
        return [browser(problem=str(error).removesuffix(f". {HOW_TO_GET}"), command=command)]
    except (Error, OSError) as error:
        problem = f"Playwright does not start: {first_line(error)}"
        return [browser(problem=problem, command=pip_command("playwright"))]
    is_required = os.environ.get(ALLOW_NO_SANDBOX) != "1"
    sandbox = Need("Chromium's sandbox", "to run and score a model's pages", is_required, "starts")
    if not sandboxed:
        allow = f"export {ALLOW_NO_SANDBOX}=1"
        sandbox = replace(sandbox, found=None, problem=NO_SANDBOX, command=allow)
    return [browser(found=f"{program} (version {major})"), sandbox]
