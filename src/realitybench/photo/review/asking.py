"""Ask a model about photos. The review's folder keeps the replies, as a run's does."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import safe_name
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.run.selection import Selection
from realitybench.core.store.folder import open_calls, read_if_same
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, ItemSet, Model, Request, Slot
from realitybench.photo.briefs import reply_schema
from realitybench.photo.pages import check_page
from realitybench.photo.review.findings import CSV
from realitybench.photo.review.survey import PREVIEWS, PhotoFile, known_hashes
from realitybench.photo.sets.photo_folder import REVIEW_FILE


def review_folder(photos: Path, model: Model, out: Path | None) -> Path:
    """Refuses one that holds something else, before any photo is read."""
    photos = photos.resolve()
    identity = _identity(model)
    code = short_hash({**identity, "photos": str(photos)})
    out = out or Path("reviews", f"{safe_name(photos.name)}-{safe_name(identity['model'])}-{code}")
    if photos.is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the photos; give the review a folder of its own")
    if not read_if_same(out, identity) and known_hashes(out) is None:
        for path in filter(Path.exists, (out / name for name in (CSV, REVIEW_FILE, PREVIEWS))):
            raise InputError(f"{path} was not written by a review; choose another --out")
    check_page("review.html", out)
    return out


def unasked(photos: Iterable[PhotoFile], limit: int | None, out: Path) -> list[Slot]:
    items = {
        question: Item(question, photo.brief.prompt, photo.brief.keys, (photo.path,))
        for photo in photos
        if photo.brief and (question := photo.question)
    }
    slots = Selection(limit=limit).slots(ItemSet("", list(items.values()))) if items else ()
    stored = Responses(out)
    due = [slot for slot in slots if not stored.is_settled(slot)]
    return sorted(due, key=lambda slot: stored.entry(slot.key) is not None)  # failures go last


def ask(
    slots: list[Slot], models: Models, out: Path, progress: Progress
) -> tuple[float | None, str | None]:
    """Gives the cost so far, and why it stopped early."""
    assert models.tested
    with open_calls(out, _identity(models.tested), models) as (_, calls):
        if slots:
            models.tested.prepare()
        progress.start("Asking", len(slots))
        for _ in calls.each(lambda slot: calls.ask(slot, _request(slot.item)), slots):
            progress.advance("Asking", calls.store.ledger.total)
        return calls.store.ledger.total, calls.stopped


def _request(item: Item) -> Request:
    return Request(item, schema=reply_schema(item.truth))


def _identity(model: Model) -> dict[str, Any]:
    """Each id stands for its photo and prompt, so this stays the same as photos come and go."""
    return {"suite": "review", "items": "any photos", **model.identity}
