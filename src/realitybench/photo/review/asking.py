"""Ask a model about photos. The review's folder keeps the replies, as a run's does."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Calls, Models
from realitybench.core.run.selection import Selection
from realitybench.core.store.folder import locked, open_calls, read_if_same, to_ask_again
from realitybench.core.store.manifest import FILE as MANIFEST
from realitybench.core.store.manifest import Manifest, is_run, short_hash
from realitybench.core.store.responses import FILE as RESPONSES
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, ItemSet, Model, Request, Slot
from realitybench.photo.briefs import reply_schema
from realitybench.photo.pages import check_page
from realitybench.photo.review.findings import CSV
from realitybench.photo.review.survey import PREVIEWS, PhotoFile, known_hashes
from realitybench.photo.sets.photo_folder import REVIEW_FILE


def review_folder(photos: Path, model: Model, out: Path | None) -> Path:
    """Refuses one that holds something else, before any photo is read."""
    photos, identity = photos.resolve(), _identity(model)
    out = out or _default_folder(photos, identity)
    if photos.is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the photos; give the review a folder of its own")
    if not read_if_same(out, identity) and known_hashes(out) is None:
        for path in filter(Path.exists, (out / name for name in (CSV, REVIEW_FILE, PREVIEWS))):
            raise InputError(f"{path} was not written by a review; choose another --out")
    check_page("review.html", out)
    return out


def replies_for(photos: Path, model: Model, out: Path) -> Path:
    """`out`, or else the review with a lower --max-tokens whose whole replies it starts from."""
    photos, identity = photos.resolve(), _identity(model)
    if out.exists() or out != _default_folder(photos, identity):
        return out
    lower = {}
    for other in filter(is_run, out.parent.glob(f"{out.name.rpartition('-')[0]}-*")):
        with suppress(InputError):
            limit = Manifest.read(other).identity.get("max_tokens", 0)
            if other == _default_folder(photos, {**identity, "max_tokens": limit}):
                lower[limit] = other
    return lower.get(max((n for n in lower if n < identity["max_tokens"]), default=0), out)


@contextmanager
def open_review(out: Path, replies: Path, models: Models) -> Iterator[Calls]:
    """No other command may touch the folder until the page is written."""
    assert models.tested
    if replies != out:
        with locked(replies), locked(out):
            for name in () if is_run(out) else (MANIFEST, RESPONSES):
                write_whole(out / name, (replies / name).read_bytes())
    with open_calls(out, _identity(models.tested), models) as (_, calls):
        yield calls


def unasked(photos: Iterable[PhotoFile], limit: int | None, out: Path, model: Model) -> list[Slot]:
    items = {
        question: Item(question, photo.brief.prompt, photo.brief.keys, (photo.path,))
        for photo in photos
        if photo.brief and (question := photo.question)
    }
    slots = Selection(limit=limit).slots(ItemSet("", list(items.values()))) if items else ()
    stored, earlier = Responses(out), read_if_same(out, _identity(model))
    cut_off = to_ask_again(stored, earlier.identity, _identity(model)) if earlier else []
    due = [slot for slot in slots if not stored.is_settled(slot) or slot.key in cut_off]
    return sorted(due, key=lambda slot: stored.entry(slot.key) is not None)  # failures go last


def ask(slots: list[Slot], calls: Calls, progress: Progress) -> None:
    if slots:
        calls.prepare()
    progress.start("Asking", len(slots))
    for _ in calls.each(lambda slot: calls.ask(slot, _request(slot.item)), slots):
        progress.advance("Asking", calls.store.ledger.total)
    calls.store.check_in_place()


def _default_folder(photos: Path, identity: Mapping[str, Any]) -> Path:
    code = short_hash({**identity, "photos": str(photos)})
    return Path("reviews", f"{safe_name(photos.name)}-{safe_name(identity['model'])}-{code}")


def _request(item: Item) -> Request:
    return Request(item, schema=reply_schema(item.truth))


def _identity(model: Model) -> dict[str, Any]:
    """Each id stands for its photo and prompt, so this stays the same as photos come and go."""
    return {"suite": "review", "items": "any photos", **model.identity}
