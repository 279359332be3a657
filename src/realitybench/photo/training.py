"""The photo suite's training frames, which have seeds of their own."""

import logging
from collections.abc import Sequence
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.files import cache_folder
from realitybench.core.progress import Progress
from realitybench.core.training import Training
from realitybench.core.types import Item, ItemSet
from realitybench.photo.grading.truth import Truth, with_balance
from realitybench.photo.rendering.scene.variety import FIRST_TRAINING_SEED
from realitybench.photo.sets.sources import ORIGINAL
from realitybench.photo.suite import Photo

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).with_name("training_sample")  # so that no Blender is needed


class PhotoTraining(Training):
    suite: Photo
    truth_type = Truth | float  # a tape photo's truth is its reading

    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        if level is not None or self.suite.options.tape:
            raise InputError(
                "fresh photos have no level but the field's, and are not real tape photos"
            )
        if count is None and not seed:
            log.warning("These few photos show that a set-up works; count=N renders a real set.")
            return self.suite.items(str(SAMPLE)).items
        if count is None:
            raise InputError("give the count of photos to render with this seed")
        if seed < 0:
            raise InputError("the seed must be 0 or more")
        return self._rendered(count, FIRST_TRAINING_SEED + seed)

    def test_ids(self, items: ItemSet) -> set[str]:
        """The test sets are the presets at seed 0, as the shipped ones are. An id tells a frame."""
        from realitybench.photo.presets import PRESETS, plan

        ids = {item.id for item in items.items}
        if items.source.startswith(ORIGINAL):
            return ids
        return ids & {frame.id for preset in PRESETS for frame in plan(preset, [], None, 0)}

    def as_a_set(self, items: Sequence[Item]) -> Sequence[Item]:
        return with_balance(items, self.suite._rules)

    def _rendered(self, count: int, seed: int) -> Sequence[Item]:
        """Into the cache, where a later call finds them, and an interrupted one resumes."""
        from realitybench.photo.presets import PRESETS, plan
        from realitybench.photo.sets.generator import VERSION

        names = self.suite.options.environment or list(PRESETS["full"])
        each, out = -(-count // len(names)), cache_folder() / "training" / f"photo-{VERSION}-{seed}"
        log.warning("Rendering what %s lacks of %d photos.", out, count)
        made = self.suite.generate(out, Progress(), environment=names, count=each, seed=seed)
        for name, cause in made["failures"].items():
            raise InputError(f"{name} could not be rendered: {cause}")
        by_id = {item.id: item for item in self.suite.items(str(out)).items}
        return [by_id[frame.id] for frame in plan(None, names, each, seed)[:count]]
