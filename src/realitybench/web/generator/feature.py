"""What a feature brings: its part of the ticket, of the server, of the oracle and of the checks."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.fields import Field

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.screen import Screen
    from realitybench.web.generator.simulation.server import ApiServer
    from realitybench.web.generator.simulation.user import PatientUser

Play = Callable[[Any, "PatientUser"], Awaitable[None]]
Make = Callable[
    [Any, "PatientUser", int], Awaitable[None]
]  # the number settles all that is left open
MoveKind = Literal["action", "fault", "event"]


class Broken(Exception):
    """The page has broken a sentence of the ticket, which is given by its key."""

    def __init__(self, sentence: str, seen: str, harm: str = "") -> None:
        super().__init__(seen)
        self.sentence, self.seen, self.harm = sentence, seen, harm


def require(holds: object, sentence: str, seen: str) -> None:
    if not holds:
        raise Broken(sentence, seen)


class ScriptedScenario(NamedTuple):
    play: Play
    title: str
    sentence: str
    counterfactual: str  # the oracle's fault that must fail it
    needs: tuple[str, ...]  # other features, whose interaction with this one it tries
    is_demo: bool
    opens: bool  # whether the page is open when it begins


class Move(NamedTuple):
    """A step that a schedule may take."""

    make: Make
    kind: MoveKind
    weight: int


def scenario(
    title: str, sentence: str, fault: str, *needs: str, demo: bool = False, opens: bool = True
) -> Callable[[Play], ScriptedScenario]:
    return lambda play: ScriptedScenario(play, title, sentence, fault, needs, demo, opens)


def move(kind: MoveKind, weight: int = 1) -> Callable[[Make], Move]:
    return lambda make: Move(make, kind, weight)


class AppFeature:
    """Its oracle is `features/oracle/NAME.js`. Its scenarios and moves are decorated methods.

    `web:hard` is frozen, so what `fields`, `tallies`, `screen`, `needs` and `reference` give for
    its apps never changes. All else may be corrected.
    """

    name: ClassVar[str]
    letter: ClassVar[str]  # in an app's id
    heading: ClassVar[str]
    server: "ApiServer"

    def __init__(self, app: WebApp) -> None:
        self.app = app

    def fields(self) -> list[Field]:
        return []

    def tallies(self) -> list[Field]:
        return []

    def screen(self) -> Mapping[str, str]:
        """Sentences on its controls, each under the key by which a check cites it."""
        return {}

    def needs(self) -> Mapping[str, str]:
        """Sentences on what the user needs, likewise."""
        return {}

    def reference(self) -> list[str]:
        """Its entries in the API reference."""
        return []

    def settings(self) -> Mapping[str, Any]:
        """What its oracle must know of the app."""
        return {}

    def install(self) -> None:
        """Add its part to `server`, at the start of a visit."""

    def meet(self, user: "PatientUser") -> None:
        """Tell the user of controls that they must keep an eye on."""

    def make_harder(self) -> None:
        """Set the server up at its least kind, before a schedule opens the page."""

    def storage(self) -> Mapping[str, str]:
        """What localStorage holds when the page is first opened."""
        return {}

    def time_zone(self) -> str | None:
        """Of the user's device."""
        return None

    async def respond(self, user: "PatientUser", screen: "Screen") -> bool:
        """Answer what the page may be asking of the user. True if there was something."""
        return False

    def inspect(self, user: "PatientUser", screen: "Screen") -> None:
        """Raise `Broken` if the screen is not as it should be at rest."""
