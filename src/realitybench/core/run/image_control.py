"""Find out whether a judge receives images. Some gateways drop them, and still answer 200."""

import logging
import re
import threading
from collections.abc import Callable
from pathlib import Path

from realitybench.core.types import Item, Outcome, Request, Response, Slot

log = logging.getLogger(__name__)

PICTURE, NUMBER = Path(__file__).with_name("control.png"), r"47|forty.seven"
QUESTION = "What number is written in this image?"
BLIND = "it does not receive images, as a control question shows; a gateway may be dropping them"

_ONE = Item("control", f"{QUESTION} Reply with the number alone.", images=(PICTURE,))
# Fewer words and one more image, so it has fewer tokens only if images count for nothing.
_TWO = Item("control", QUESTION, images=(PICTURE, PICTURE))
CONTROL = Slot(_ONE)  # under which the replies are stored

_IMAGE = r"(?:images?|pictures?|photos?|attachments?)"
_SENT = r"(?:attached|provided|uploaded|included|received|shared|sent)"
_UNABLE = r"(?:n['’]t|not|unable to|not able to)"
_NOT_SENT = (
    rf"\bno {_IMAGE} (?:(?:is|was|has|have|been) )*{_SENT}"
    rf"|\b{_IMAGE} (?:is|was|has) ?n[o'’]t (?:been )?{_SENT}"
    rf"|{_UNABLE} (?:see|receive|find) (?:an|any) (?:{_IMAGE} {_SENT}|{_SENT} {_IMAGE})"
    rf"|{_UNABLE} {_SENT} (?:an|any) {_IMAGE}"
)
_NOT_SEEN = (
    rf"{_NOT_SENT}|\bno {_IMAGE}\b"
    rf"|{_UNABLE} (?:see|view|access|receive|find|process) (?:or \w+ )?(?:an |any |the )?{_IMAGE}"
    rf"|\b(?:upload|provide|share|attach) (?:an|the) {_IMAGE}"
)
# What a judge that sees says of an empty picture, or of a frame or a screen within one.
_DESCRIBES = r"\b(?:blank|empty|white|solid|plain|uniform|shows|depicts|visible)\b"

Ask = Callable[[Request, bool], Response]  # true for a new reply, even if one is stored


class ImageControl:
    """One judge's, for one command. Safe across threads."""

    def __init__(self, judge: str) -> None:
        self._judge, self._lock = judge, threading.Lock()
        self._is_blind: bool | None = None

    def is_blind(self, ask: Ask) -> bool:
        """A stored failure is not enough, since the gateway may have been mended."""
        with self._lock:
            if self._is_blind is None:
                self._is_blind = self._fails(ask, False) and self._fails(ask, True)
                if self._is_blind:
                    log.warning("The judge %s decides nothing: %s", self._judge, BLIND)
            return self._is_blind

    def _fails(self, ask: Ask, anew: bool) -> bool:
        """A wrong number is no proof: the judge may be weak."""
        one = ask(Request(_ONE), anew)
        if one.outcome is not Outcome.ANSWERED or re.search(NUMBER, said := _words(one)):
            return False
        if re.search(_NOT_SEEN, said):
            return True
        if one.input_tokens and 0 < (ask(Request(_TWO), anew).input_tokens or 0) < one.input_tokens:
            return True
        log.warning("The judge %s misread the large number in a control picture.", self._judge)
        return False


def says_it_has_no_image(reply: Response) -> bool:
    """For any reply, since a gateway may drop only some images, such as large ones."""
    said = _words(reply)
    return bool(re.search(_NOT_SENT, said)) and not re.search(_DESCRIBES, said)


def _words(reply: Response) -> str:
    return " ".join((reply.text or "")[:2000].lower().split())
