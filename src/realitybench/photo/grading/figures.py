"""From each answer's scores to the suite's figures, overall and by tag."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np

from realitybench.core.formulas import Formula, Values, derived_score
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.summary import NO_VERDICT
from realitybench.core.types import Estimate, Figures, Scored

F1, PRECISION, RECALL = "f1", "precision", "recall"
DOCUMENTATION, IN_GRAMMAR = "documentation", "in_grammar"
TAPE = "tape_accuracy"
DOCUMENTED, PHOTOS_TAKEN = "documented", "photos_taken"  # of jobs with retakes
WHOLLY_RIGHT, PROBLEMS_NAMED = "wholly_right", "problems_named"
MISSED_FAULTS, FALSE_ALARMS = "missed_faults", "false_alarms"
WRONG_WHEN_ACCEPTED = "wrong_when_accepted"
# An answer's scores, from which those come.
RIGHT_IF_ACCEPTABLE, RIGHT_IF_REJECTED = "right_if_acceptable", "right_if_rejected"
FAULT_FOUND, NO_FALSE_ALARM = "fault_found", "no_false_alarm"
RIGHT_WHEN_ACCEPTED = "right_when_accepted"
# Lower is better, so none of these is in the headline, by which runs are ranked and compared.
ERROR_RATES = {
    MISSED_FAULTS: FAULT_FOUND,
    FALSE_ALARMS: NO_FALSE_ALARM,
    WRONG_WHEN_ACCEPTED: RIGHT_WHEN_ACCEPTED,
}
TAGS = ("environment", "domain")

_CLASSES = (RIGHT_IF_ACCEPTABLE, RIGHT_IF_REJECTED)
_UNKNOWN = Estimate(0.0, 0.0, 1.0, 0)


def key_score(environment: str, key: str) -> str:
    return f"{environment}/{key}"


def _is_key_score(name: str) -> bool:
    return "/" in name


def _precision(means: Mapping[str, Values]) -> Values:
    """A model that accepts nothing has 0, as is usual."""
    return np.where(np.isnan(means[PRECISION]) & (means[RECALL] == 0), 0, means[PRECISION])


def _f1(means: Mapping[str, Values]) -> Values:
    precision, recall = _precision(means), means[RECALL]
    return np.where((precision == 0) | (recall == 0), 0, 2 / (1 / precision + 1 / recall))


def _documentation(means: Mapping[str, Values]) -> Values:
    """The mean of the environments, each the mean of its keys."""
    environments = defaultdict(list)
    for name in filter(_is_key_score, list(means)):
        environments[name.partition("/")[0]].append(means[name])
    if not environments:
        return means[DOCUMENTATION]  # which no answer has
    return _mean([_mean(keys) for keys in environments.values()])


def _wholly_right(means: Mapping[str, Values]) -> Values:
    return _mean([means[name] for name in _CLASSES])


def _mean(rows: Sequence[Values]) -> Values:
    """Of those that have a value."""
    mean: Values = np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)
    return mean


FORMULAS: Mapping[str, Formula] = {
    DOCUMENTED: itemgetter(DOCUMENTED),
    WHOLLY_RIGHT: _wholly_right,
    F1: _f1,
    PRECISION: _precision,
    RECALL: itemgetter(RECALL),
    DOCUMENTATION: _documentation,
    IN_GRAMMAR: itemgetter(IN_GRAMMAR),
    TAPE: itemgetter(TAPE),
    PROBLEMS_NAMED: itemgetter(PROBLEMS_NAMED),
}


def figures(scored: Sequence[Scored], is_wanted: Callable[[Scored], bool]) -> Figures:
    """`is_wanted` tells whether a frame is one that the model ought to accept."""
    tables = {
        tag: {value: _metrics(group, is_wanted) for value, group in by_tag(scored, tag).items()}
        for tag in TAGS
    }
    keys = sorted({name for one in scored for name in one.scores if _is_key_score(name)})
    tables["key"] = {name: {DOCUMENTATION: e} for name in keys if (e := _share(scored, name))}
    silent = [one.scores[NO_VERDICT] for one in scored if NO_VERDICT in one.scores]
    return Figures(
        _metrics(scored, is_wanted),
        {tag: tables[tag] for tag in ("key", *TAGS) if tables[tag]},
        {NO_VERDICT: int(sum(silent))} if silent else {},
    )


def _metrics(scored: Sequence[Scored], is_wanted: Callable[[Scored], bool]) -> dict[str, Estimate]:
    found = {
        WHOLLY_RIGHT: derived_score(_only(scored, _CLASSES.__contains__), _wholly_right),
        F1: derived_score(_only(scored, (PRECISION, RECALL).__contains__), _f1),
        PRECISION: _share(scored, PRECISION),
        RECALL: _share(scored, RECALL),
        DOCUMENTATION: derived_score(_only(scored, _is_key_score), _documentation),
        IN_GRAMMAR: _share(scored, IN_GRAMMAR),
        TAPE: _share(scored, TAPE),
        PROBLEMS_NAMED: _share(scored, PROBLEMS_NAMED),
        **{name: _rest(_share(scored, score)) for name, score in ERROR_RATES.items()},
    }
    accepts_nothing = not any(PRECISION in one.scores or one.scores.get(RECALL) for one in scored)
    if accepts_nothing and any(map(is_wanted, scored)):
        found |= {name: found[name] or _UNKNOWN for name in (F1, PRECISION, RECALL)}
    return {name: estimate for name, estimate in found.items() if estimate}


def _rest(share: Estimate | None) -> Estimate | None:
    return share and Estimate(1 - share.value, 1 - share.high, 1 - share.low, share.n)


def _share(scored: Sequence[Scored], name: str) -> Estimate | None:
    """The mean of one score, over the answers that have it."""
    answers = _only(scored, name.__eq__)
    having = [one for one in answers if one.scores]
    if len(having) == len(answers):
        return mean_score(having, name) if having else None
    # A frame that is accepted in one repeat of three must weigh a third.
    estimate = derived_score(answers, itemgetter(name))
    return estimate and estimate._replace(n=len(having))


def _only(scored: Iterable[Scored], keep: Callable[[str], bool]) -> list[Scored]:
    """Those scores alone, with every repeat of each item that has one."""
    cut = [s._replace(scores={n: s.scores[n] for n in s.scores if keep(n)}) for s in scored]
    ids = {one.item.id for one in cut if one.scores}
    return [one for one in cut if one.item.id in ids]
