"""The runs that are compared, and their images."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.store.folder import RunFolder
from realitybench.core.types import Item, Slot
from realitybench.imagegen.judging import is_picture

Key = tuple[str, int]  # an item's id and a repeat
Values = Mapping[Key, float]  # of one run's images


@dataclass(frozen=True)
class RatedRun:
    folder: RunFolder
    images: Mapping[Key, Path]  # a refusal or a blocked image is not among them
    items: Mapping[str, Item]

    @classmethod
    def of(cls, folder: RunFolder) -> "RatedRun":
        images = {}
        for slot in folder.manifest.slots(folder.items):
            if folder.responses.is_settled(slot):
                response = folder.responses.load(slot)
                if isinstance(image := response.image, Path) and is_picture(response):
                    images[slot.item.id, slot.repeat] = image
        return cls(folder, images, {item.id: item for item in folder.items.items})

    @property
    def model(self) -> str:
        return str(self.folder.manifest.identity["model"])

    def slot(self, key: Key) -> Slot:
        return Slot(self.items[key[0]], key[1])
