"""Models that need no key, and show what a score is worth."""

from realitybench.core.types import Outcome, Request, Response
from realitybench.web.catalogue import naive_page, oracle_page


def oracle(request: Request) -> Response:
    return _answer(oracle_page(request.item.id).document)


def naive(request: Request) -> Response:
    return _answer(naive_page(request.item.id).document)


def blank(request: Request) -> Response:
    return _answer("<!doctype html>")


def _answer(page: str) -> Response:
    return Response(Outcome.ANSWERED, page, cost=0.0)
