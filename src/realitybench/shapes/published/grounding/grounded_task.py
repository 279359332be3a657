"""A picture read against a task: all that the constraints look at."""

from realitybench.shapes.published.grounding.cleaning import Cleaner
from realitybench.shapes.published.grounding.groups import GroundedGroup
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions.segmentations import Segmentations
from realitybench.shapes.task.model import Task


class GroundedTask:
    def __init__(self, picture: Picture, task: Task) -> None:
        self.picture = picture
        self.task = task
        self.segmentations = Segmentations(picture, task)
        self.cleaner = Cleaner(self.segmentations)
        containers = task.containers
        self.groups = {
            name: GroundedGroup(group, name in containers, self.segmentations, self.cleaner)
            for name, group in task.groups.items()
        }
