"""For --dry-run: the calls that a run's judges still need, and what those would cost."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from realitybench.core.run.calls import Models, judge_id, judge_role
from realitybench.core.run.costs import Tariff
from realitybench.core.run.image_control import CONTROL
from realitybench.core.store.responses import Responses
from realitybench.core.suite import Suite
from realitybench.core.types import Outcome, Request, Slot


class JudgePreview(NamedTuple):
    model: str
    calls: int
    estimated_cost: float | None  # in US dollars; None if no price is known


def preview_judges(
    suite: Suite, models: Models, stored: Responses, slots: Iterable[tuple[Slot, bool]]
) -> list[JudgePreview]:
    """Each slot comes with whether its answer is still to be asked for. `suite` is in its run."""

    def is_due(slot: Slot, who: str, request: Request) -> bool:
        reply = stored.get(slot.key, judge_role(who, request.item))
        return not reply or reply.outcome is Outcome.FAILED

    names = {name: judge_id(identity) for name, identity in suite.identities.items()}
    due: defaultdict[str, list[Request]] = defaultdict(list)
    for slot, is_new in slots:
        response = None if is_new else stored.load(slot)
        for name, request in suite.judge_requests(slot.item, response):
            if is_new or is_due(slot, names[name], request):
                due[names[name]].append(request)
    previews = []
    identities = {judge_id(identity): identity for identity in models.identities.values()}
    for who, requests in due.items():
        identity, ledger = identities[who], stored.judge_ledger(who)
        if "base_url" in identity and is_due(CONTROL, who, control := Request(CONTROL.item)):
            requests.append(control)
        tariff = Tariff(identity, ledger.prices)
        costs = [
            tariff.usual(r) if ledger.mean_cost is None else ledger.mean_cost for r in requests
        ]
        cost = None if None in costs else sum(filter(None, costs))
        previews.append(JudgePreview(identity["model"], len(requests), cost))
    return previews
