"""All that a review's folder knows of the photos: replies, environments and edits."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.store.responses import Responses
from realitybench.photo.briefs import Brief
from realitybench.photo.review.checklist import Checklist
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits import released
from realitybench.photo.review.edits.kept import Edits
from realitybench.photo.review.edits.reader import EditReader, say_unread
from realitybench.photo.review.findings import PhotoFinding, finding_for
from realitybench.photo.review.folder import FORMAT, ReviewFile
from realitybench.photo.review.questions import ModelAnswer, Questions
from realitybench.photo.review.survey import PhotoFile, Survey, environment_or_none
from realitybench.photo.sets.photo_folder import NO_ENVIRONMENT, is_a_street_in


class ReviewState:
    def __init__(
        self,
        out: Path,
        survey: Survey,
        own: Mapping[str, Brief],
        stored: Responses,
        others: Mapping[Path, ReviewFile],
    ) -> None:
        """Reads the folder, and writes nothing. `others` are reviews that share some photos."""
        self.photos, self.stored, self._own = survey.photos, stored, own
        self.file = file = ReviewFile.read(out) or ReviewFile(FORMAT, {})
        is_released = not file.prompts and (out / col.CSV).exists()
        for other in others.values():
            file.environments = other.environments | file.environments
            for brief, prompts in other.prompts.items():
                file.prompts[brief] = list(dict.fromkeys([*file.prompts.get(brief, ()), *prompts]))
        self.questions = Questions(own, file.prompts)
        briefs = self.questions.briefs.values()
        self.keys = {name: key for brief in briefs for name, key in brief.keys.items()}
        edits, set_aside = Edits.stored_in(out), []
        if not edits:
            edits, set_aside = Edits(), released.set_aside_tables(out)
            if is_released:
                edits.released = released.photos_by_name(file.hashes, self.photos)
            if (digest := out / released.WRITTEN).is_file():
                edits.written[col.CSV] = digest.read_text(errors="replace").strip()
        self.edits = edits
        self.by_name = edits.follow(self.photos, lambda: filter(None, map(Edits.stored_in, others)))
        as_released = partial(released.released_row, edits.released, self.questions, stored)
        self.reader = EditReader(edits, self.by_name, survey.folder, self.keys, as_released)
        self.reader.read(out, set_aside)
        say_unread(out)

    def keep_environments(self, is_chosen: bool) -> None:
        """So that a rename costs nothing. One that is chosen for all photos names none of them."""
        for photo in (photo for photo in self.photos if photo.sha256):
            is_for_all = is_chosen or [photo.environment] == list(self._own)
            named = None if is_for_all else photo.environment or self._remembered(photo)
            self.file.environments[photo.content] = named or self.file.environments.get(
                photo.content, ""
            )

    def environment(self, photo: PhotoFile) -> str | None:
        """Raises InputError if a person has typed one that there is not."""
        typed = self.by_name[photo.name].edits.get(col.ENVIRONMENT)
        if typed == "":  # they have left it to the model
            return self.questions.sorted_as(photo, self.stored)[0]
        return environment_or_none(typed, self.questions.briefs) if typed else self._unedited(photo)

    def _unedited(self, photo: PhotoFile) -> str | None:
        named = photo.environment or self._remembered(photo)
        return named or self.questions.sorted_as(photo, self.stored)[0]

    def _remembered(self, photo: PhotoFile) -> str | None:
        had = self.file.environments.get(photo.content)
        if had is None:  # 0.1.0 kept only the answers
            answered = self.questions.released_answers(photo.sha256, self.stored)
            had = next((name for name in answered if not is_a_street_in(photo.name, name)), None)
        return had if had in self.questions.briefs else None

    def finding(self, photo: PhotoFile, checklist: Checklist) -> PhotoFinding:
        questions, edits = self.questions, self.by_name[photo.name].edits
        try:
            environment, mistyped = self.environment(photo), None
        except InputError as error:
            environment, mistyped = None, str(error)
        if photo.unreadable:
            kind = photo.unreadable.split(":")[0]
            answer = ModelAnswer("unreadable", detail=kind, error=photo.unreadable)
        elif mistyped or environment == NO_ENVIRONMENT:
            answer = ModelAnswer("no_environment", detail=mistyped)
        elif environment:
            answer = questions.answer(photo, environment, self.stored)
        else:
            answer = questions.sorted_as(photo, self.stored)[1]
        brief = questions.briefs.get(environment or "")
        found = finding_for(photo, environment, brief, answer, edits, checklist)
        if mistyped:
            found.cells[col.ENVIRONMENT] = edits[col.ENVIRONMENT]
        if mistyped or (col.ENVIRONMENT in edits and environment != self._unedited(photo)):
            found.yours[col.ENVIRONMENT] = ""
        return found
