"""Each job's result: whether a crew must go back, why, and what to tell it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from realitybench.core.errors import name_some
from realitybench.photo.review.checklist import Checklist, WantedPhoto
from realitybench.photo.review.findings import NO_REASON, NOT_ASKED_WHY, PhotoFinding
from realitybench.photo.review.survey import NO_JOB
from realitybench.photo.review.words import sentence, subject_of, words_of

RESULTS = {  # the most urgent first
    "faulty": "has faulty work",
    "retake": "needs a retake",
    "look": "needs a look",
    "ready": "ready",
}
SETTLED = "A good photo of the same thing settles it."
NOT_WANTED = "The job does not need it."
MOST_LISTED = 20  # points of one kind, in a job's line and in its message


@dataclass
class JobResult:
    name: str
    findings: list[PhotoFinding]
    faults: list[str] = field(default_factory=list)
    retakes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    suspected: list[str] = field(default_factory=list)  # faults on photos that await a retake
    requests: list[str] = field(default_factory=list)  # the retakes, as the crew is told them
    aside: dict[str, str] = field(default_factory=dict)  # by rejected photo, why it does not count

    @property
    def result(self) -> str:
        found = {"faulty": self.faults, "retake": self.retakes, "look": self.doubts}
        return next((result for result, points in found.items() if points), "ready")

    @property
    def result_words(self) -> str:
        return RESULTS[self.result]

    @property
    def about_photos(self) -> list[str]:
        return [*self.retakes, *self.doubts] or ["All good."]

    @property
    def about_work(self) -> list[str]:
        if found := [*self.faults, *dict.fromkeys(self.suspected)]:
            return found
        if any(one.status == "accepted" and one.shows_work for one in self.findings):
            return ["No fault seen so far." if self.retakes or self.doubts else "No fault seen."]
        return ["Not judged."]

    @property
    def why(self) -> str:
        return " ".join([*_some(self.faults), *_some(self.retakes), *_some(self.doubts)])

    @property
    def message(self) -> str:
        if self.result == "ready":
            return f"Job {self.name}: thank you, no more photos are needed."
        if self.result == "look":
            return f"Job {self.name}: we are still checking the photos. There is nothing to do yet."
        lines = []
        if self.faults:
            lines += ["Please put this right, and send a new photo of it:"]
            lines += [f"- {fault}" for fault in _some(self.faults)]
        if self.requests:
            lines += ["Please send these photos:", *(f"- {one}" for one in _some(self.requests))]
        return "\n".join([f"Job {self.name}", *lines])


def judge_jobs(
    findings: Iterable[PhotoFinding], empty: Iterable[str], checklist: Checklist
) -> list[JobResult]:
    by_job: dict[str, list[PhotoFinding]] = defaultdict(list, {name: [] for name in empty})
    for one in findings:
        by_job[one.job].append(one)
    jobs = [_judge(JobResult(name, own), checklist) for name, own in by_job.items()]
    return sorted(jobs, key=lambda job: (list(RESULTS).index(job.result), job.name))


def _judge(job: JobResult, checklist: Checklist) -> JobResult:
    job.faults = _with_names((sentence(fault), one) for one in job.findings for fault in one.faults)
    waiting = [one for one in job.findings if one.status == "pending"]
    job.doubts += [f"Not asked about yet: {len(waiting):,} of its photos."] * bool(waiting)
    doubtful = (one for one in job.findings if one.doubts and one.status != "pending")
    job.doubts += _with_names((" ".join(one.doubts), one) for one in doubtful)
    if job.name == NO_JOB:
        job.doubts.append("These photos are in no job's folder.")
    listed = checklist.photos if job.name != NO_JOB else ()
    rejected = [one for one in job.findings if one.status == "rejected"]
    checked, awaiting = set(), set()
    for wanted, own in _wanted(listed, rejected, checklist):
        checked |= (names := {one.photo.name for one in own})
        if not _check(job, wanted, own):
            awaiting |= names
    for name in {one.photo.name for one in rejected} - awaiting:
        job.aside[name] = SETTLED if name in checked else NOT_WANTED
    if not (job.retakes or job.doubts) and not any(one.brief for one in job.findings):
        job.doubts.append("It has no photo to judge it by.")
    return job


def _wanted(
    listed: Sequence[WantedPhoto], rejected: Sequence[PhotoFinding], checklist: Checklist
) -> Iterator[tuple[WantedPhoto, list[PhotoFinding]]]:
    """Each photo that the job must have, with its rejected tries at it.

    Where no list asks for it, a try does: a rejected side of a car wants a good one of that side.
    """

    def tries_at(wanted: WantedPhoto) -> list[PhotoFinding]:
        same = (one for one in rejected if one.environment == wanted.environment)
        return [one for one in same if wanted.may_be(one.readings)]

    yield from ((wanted, tries_at(wanted)) for wanted in listed if wanted.count)
    optional = [one for wanted in listed if not wanted.count for one in tries_at(wanted)]
    found: dict[str, tuple[WantedPhoto, list[PhotoFinding]]] = {}
    for one in optional if listed else rejected:
        if brief := one.brief:
            telling = sorted(checklist.telling.get(brief.name, set()) & one.readings.keys())
            which = ", ".join(words_of(one.readings[key]) for key in telling)
            name = subject_of(brief) + (f" ({which})" if which else "")
            wanted = WantedPhoto(brief.name, name, 1, {key: [one.readings[key]] for key in telling})
            found.setdefault(f"{brief.name} {which}", (wanted, []))[1].append(one)
    yield from found.values()


def _check(job: JobResult, wanted: WantedPhoto, rejected: Sequence[PhotoFinding]) -> bool:
    """Whether the job has it. If not, the job gains a retake or a doubt."""
    good, undecided = set(), 0
    for one in job.findings:
        is_accepted = one.status == "accepted"
        if one.environment is None or (
            one.environment == wanted.environment and not one.has_verdict
        ):
            undecided += 1
        elif one.environment == wanted.environment and is_accepted:
            if wanted.is_shown_by(one.readings):
                good.add(one.photo.sha256)  # a copy is no second photo
            elif one.doubts and wanted.may_be(one.readings):
                undecided += 1
    if (lacking := wanted.count - len(good)) > 0:
        many = f" ({lacking} more needed)" if good else f" ({lacking} photos)" * (lacking > 1)
        _ask_for(job, wanted.name + many, rejected, undecided >= lacking)
    return lacking <= 0


def _ask_for(
    job: JobResult, what: str, rejected: Sequence[PhotoFinding], may_be_there: bool
) -> None:
    for one in rejected:
        job.suspected += [f"Perhaps: {fault} ({_name(one)})" for fault in one.suspected]
    explained = [one for one in rejected if one.reason not in (NO_REASON, NOT_ASKED_WHY)]
    said = "".join(dict.fromkeys(f" {sentence(one.reason)}" for one in explained))
    names = name_some(map(_name, rejected), 3)
    point = f"No good photo of {what}.{said} ({names})" if rejected else f"No photo of {what}."
    if may_be_there:  # no crew is sent for what an undecided photo may show
        job.doubts.append(point.replace("No ", "So far no ", 1))
        return
    job.retakes.append(point)
    advice = [f"{sentence(one.reason)} {one.instruction}".strip() for one in explained]
    if rejected and not advice and rejected[0].brief:
        advice = [f"What is needed: {rejected[0].brief.requirement}"]
    again = f" Take it again, as {names} will not do." * bool(rejected)
    job.requests.append(" ".join([f"{sentence(what).rstrip('.')}.{again}", *dict.fromkeys(advice)]))


def _with_names(points: Iterable[tuple[str, PhotoFinding]]) -> list[str]:
    """Each point once, with the photos that it is about."""
    names = defaultdict(list)
    for point, one in points:
        names[point].append(_name(one))
    return [f"{point} ({name_some(own, 10)})" for point, own in names.items()]


def _name(one: PhotoFinding) -> str:
    return one.photo.name.removeprefix(f"{one.job}/") or one.photo.name


def _some(points: Sequence[str]) -> list[str]:
    points = list(dict.fromkeys(points))
    more = [f"And {len(points) - MOST_LISTED:,} more."] * (len(points) > MOST_LISTED)
    return [*points[:MOST_LISTED], *more]
