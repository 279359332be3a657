"""Models that need no key, and show what a score is worth."""

from realitybench.core.types import Item, Outcome, Request, Response
from realitybench.web.generator import oracle as app_pages
from realitybench.web.generator.sets import app_of
from realitybench.web.tasks.catalogue import BUILT_IN, naive_page, oracle_page


def oracle(request: Request) -> Response:
    if app := app_of(request.item):
        return _answer(app_pages.oracle_page(app))
    return _answer(oracle_page(request.item.id).document)


def naive(request: Request) -> Response:
    if app := app_of(request.item):
        return _answer(app_pages.naive_page(app))
    return _answer(naive_page(request.item.id).document)


def blank(request: Request) -> Response:
    return _answer("<!doctype html>")


def is_own(item: Item, text: str) -> bool:
    """Whether a baseline gives this very answer. The name that a stored run claims is no proof."""
    makers = (blank, oracle, naive) if item.id in BUILT_IN or app_of(item) else (blank,)
    return any(text == make(Request(item)).text for make in makers)


def _answer(page: str) -> Response:
    return Response(Outcome.ANSWERED, page, cost=0.0)
