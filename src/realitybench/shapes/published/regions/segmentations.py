"""The six ways to cut a picture into regions. Each is made only when a rule asks for it."""

from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.published.masks.colours import CLASS_BIT, FOREGROUND_BIT, TOLERANT_BIT
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions.region import Component, MaskOptions
from realitybench.shapes.task.model import Task

# Areas in pixels, and as shares of the image.
SPECK_AREA, SPECK_SHARE = 40, 0.00015
COLOURED_SPECK_MAX_AREA = 80
COLOURED_MAX_SHARE = 0.80


class Segmentations:
    def __init__(self, picture: Picture, task: Task) -> None:
        self.picture = picture
        self.shapes_by_colour = task.shapes_by_colour()
        self._lenient = not task.relations
        self._made: dict[tuple[int, bool, MaskOptions], list[Component]] = {}

    def sole_shape(self, colour: str) -> str | None:
        shapes = set(self.shapes_by_colour.get(colour, ()))
        return shapes.pop() if len(shapes) == 1 else None

    def scene(self, colour: str) -> list[Component]:
        """The objects of a colour."""
        return self._segment(CLASS_BIT[colour], True, MaskOptions(colour, self._lenient))

    def lenient_scene(self, colour: str) -> list[Component]:
        return self._segment(CLASS_BIT[colour], True, MaskOptions(colour, lenient=True))

    def tally(self, colour: str) -> list[Component]:
        """For counting: not closed, so that near neighbours stay apart."""
        mask_options = MaskOptions(colour, self._lenient, self.sole_shape(colour), tally=True)
        return self._segment(CLASS_BIT[colour], False, mask_options)

    def rescue(self, colour: str, shape: str) -> list[Component]:
        """The scene again, with neighbouring hues let in."""
        return self._segment(TOLERANT_BIT[colour], True, MaskOptions(colour, self._lenient, shape))

    def rescue_tally(self, colour: str) -> list[Component]:
        mask_options = MaskOptions(colour, self._lenient, tally=True)
        return self._segment(TOLERANT_BIT[colour], False, mask_options)

    def silhouette(self, hint: str | None) -> list[Component]:
        """Everything that is not background, whatever its colour."""
        return self._segment(FOREGROUND_BIT, True, MaskOptions(None, self._lenient, hint))

    def _segment(self, bit: int, closed: bool, mask_options: MaskOptions) -> list[Component]:
        picture = self.picture
        if not picture.has(bit):
            return []
        key = (bit, closed, mask_options)
        if (regions := self._made.get(key)) is None:
            mask = picture.closed(bit) if closed else picture.opened(bit)
            least = max(SPECK_AREA, round(SPECK_SHARE * picture.height * picture.width))
            if mask_options.colour is None:
                found = pieces(mask, least)
            else:
                most = COLOURED_MAX_SHARE * picture.height * picture.width
                found = pieces(mask, min(COLOURED_SPECK_MAX_AREA, least), most)
            regions = self._made[key] = [Component(runs, picture, mask_options) for runs in found]
        return regions
