"""What the runs in a sweep's folder have cost, over all attempts."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from realitybench.core.run.costs import Tariff
from realitybench.core.run.runner import Run
from realitybench.core.settings import Prices
from realitybench.core.store.manifest import FILE, Manifest
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, Request


class _Bill(NamedTuple):
    calls: set[str]
    spent: float
    owed: float  # at most, for calls that gave no reply or are still to collect
    is_known: bool


class Spending:
    """Runs that the file no longer names count too, and answers that were copied count once."""

    def __init__(self, folder: Path, planned: Iterable[Run]) -> None:
        self._bills: dict[Path, _Bill] = {}
        self._prices = {run.path: (run.models.prices, run.models.judge_prices) for run in planned}
        for file in sorted(folder.glob(f"*/{FILE}")):
            self.read(file.parent)

    def read(self, run: Path) -> None:
        try:
            manifest = Manifest.read(run)
        except ValueError:  # it never began, or is damaged, which its own pair will say
            manifest = Manifest({"model": ""}, "")
        given, of_judges = self._prices.get(run, (Prices(), {}))
        prices = manifest.prices.updated(given)
        store = Responses(run, prices, manifest.judge_prices | dict(of_judges))
        own, judges = store.ledger, list(map(store.judge_ledger, store.judges))
        owed = sum(one.lost_calls * (one.dearest - (one.mean_cost or 0)) for one in judges)
        if own.lost_calls or store.uncollected:
            longest = Tariff(manifest.identity, prices).most(Request(Item("", "")))
            most = max(longest or 0, own.dearest)
            owed += store.uncollected * most + own.lost_calls * (most - (own.mean_cost or 0))
        payees = zip(
            (manifest.identity["model"], *store.judges.values()), (own, *judges), strict=True
        )
        is_known = all(
            one.total is not None or Tariff({"model": name}, one.prices).is_free
            for name, one in payees
        )
        self._bills[run] = _Bill(store.paid_calls(), store.spent, owed, is_known)

    @property
    def total(self) -> float:
        return sum(bill.spent for bill in self._apart_from(None))

    @property
    def is_known(self) -> bool:
        return all(bill.is_known for bill in self._bills.values())

    def elsewhere(self, run: Path) -> float:
        """All that the cap must count beside this run, or the one that it will be a copy of."""
        return sum(bill.spent + bill.owed for bill in self._apart_from(run))

    def _apart_from(self, run: Path | None) -> list[_Bill]:
        counted = [self._bills[run]] if run in self._bills else []
        first = len(counted)
        for path, bill in sorted(self._bills.items(), key=lambda one: -len(one[1].calls)):
            is_copied = bill.calls and any(bill.calls <= other.calls for other in counted)
            if path != run and not is_copied:
                counted.append(bill)
        return counted[first:]
