"""How rough a scene is, and which designs it may use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, pick

T = TypeVar("T")

LEVELS = {"tidy": 0.0, "worn": 0.5, "field": 1.0}  # with their mess
FIELD = "field"
FIRST_TRAINING_SEED = 1_000_000  # no test set has a seed from here on


@dataclass(frozen=True)
class Variety:
    mess: float = 1.0  # from tidy at 0 to the field at 1
    is_training: bool = False
    # What a crew does for a retake. All else in the scene must stay, so a stage draws the same
    # random numbers either way.
    is_cleared: bool = False  # of whatever can be carried out of the view
    is_squared: bool = False  # its measuring tool

    @classmethod
    def of(cls, level: str, seed: int) -> "Variety":
        return cls(LEVELS[level], seed >= FIRST_TRAINING_SEED)

    def between(self, tidy: float, field: float) -> float:
        return tidy + (field - tidy) * self.mess

    def chance(self, rng: Rng, in_the_field: float) -> bool:
        """Of something that never happens in a tidy scene."""
        return chance(rng, in_the_field * self.mess)

    def in_the_way(self, obstacle: Prop) -> Prop:
        return Prop() if self.is_cleared else obstacle

    def share(self, designs: Sequence[T]) -> Sequence[T]:
        """Test sets have the first, third and so on, and training sets the others.

        So add a design at the end of its list, which moves no other across.
        """
        if len(designs) < 2:
            raise ValueError("training and test sets each need a design of their own")
        return designs[self.is_training :: 2]

    def pick(self, rng: Rng, designs: Sequence[T]) -> T:
        """A layout, hand or body, of those that this scene's side of the split has."""
        return pick(rng, self.share(designs))
