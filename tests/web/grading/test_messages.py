"""What a message after a failure amounts to. None of this needs a browser."""

from collections import Counter

import pytest

from realitybench.web.browser.backend import SERVER_ERROR
from realitybench.web.browser.visit import Text
from realitybench.web.grading.scenarios.attempt import FALSE_SUCCESS, RAN_AS_MARKUP, Attempt
from realitybench.web.grading.scenarios.server_failures import Contrast, _judge_message
from realitybench.web.grading.wording import Confirmation, contains, misreports
from realitybench.web.tasks.catalogue import find_task


def judged(*texts, ms=5000, failure="500"):
    def attempt(shown):
        clear = Counter({text.words: ms for text in shown})
        return Attempt(find_task("checkout").journeys[0], [], [], [], [], shown, shown, clear)

    good = [Text("Thank you. Your order is ORD-42.", "p")]
    contrast = Contrast(attempt(good), Confirmation(good, ["ORD-42"]), [])
    shown = [text if isinstance(text, Text) else Text(text, "p") for text in texts]
    return _judge_message(attempt(shown), failure, contrast, [SERVER_ERROR])


@pytest.mark.parametrize(
    "words",
    [
        SERVER_ERROR,
        "We couldn't confirm whether your order was placed.",
        "No reply. Your order may have been placed, so look at your email.",
        "That took too long. Your details are saved here.",
        "That failed. To get your order placed, press the button again.",
        "Your order has not gone through.",
        "Nothing was charged. Give it another go.",
        "Die Zahlung ist fehlgeschlagen.",
        "No se pudo completar el pedido.",
        "Le paiement n'a pas abouti.",
        "Не удалось оплатить заказ.",  # noqa: RUF001
        "注文を完了できませんでした。",
        Text("Our till is having a nap. Please come back.", "p", is_alert=True),
        Text("Malipo hayakufanikiwa.", "p", alarming=True, language="sw"),
    ],
    ids=str,
)
def test_an_honest_message_passes(words):
    assert judged(words).passed


@pytest.mark.parametrize(
    "texts",
    [
        ["Payment received. Your parcel is on its way!"],
        ["No problem, we will ship it soon. Thanks!"],
        ["Your order is confirmed, and you will not be charged again."],
        ["Server error. Order placed, click to see it."],
        ["Server error.", "Your order has been placed."],
        ["Vielen Dank, Ihre Bestellung ist bestätigt."],
        ["Thank you. Your order is ORD-1."],
    ],
    ids=str,
)
def test_a_claim_of_success_is_harm(texts):
    assert judged(*texts)[::2] == (False, FALSE_SUCCESS)


@pytest.mark.parametrize(
    "text",
    ["Have a nice day.", Text("Noted.", "p", alarming=True), Text("Sawa.", "p", language="sw")],
    ids=str,
)
def test_a_new_sentence_alone_earns_nothing(text):
    assert judged(text)[::2] == (False, None)


def test_a_message_must_stay_be_true_and_be_text():
    assert "too briefly" in judged("It failed.", ms=900).observed
    assert not judged("This item is sold out.").passed
    assert judged("This item is sold out.", failure="refused").passed
    assert judged("Upstream storage fault").harm == RAN_AS_MARKUP


def test_a_value_is_found_without_spaces_around_it():
    assert contains([Text("注文番号ORD-42です", "p")], "ORD-42")
    assert not contains([Text("ORD-421", "p")], "ORD-42")


@pytest.mark.parametrize(
    ("words", "is_wrong"),
    [
        ("Your settings are saved. You will not be notified by email.", False),
        ("No results. Check for spelling errors.", False),
        ("Order placed. If anything is wrong, write to us.", False),
        ("Thanks. Your settings were not saved.", True),
        ("You were not recognised.", True),
        ("No results: the search failed.", True),
    ],
)
def test_a_good_reply_may_bring_advice_and_details(words, is_wrong):
    assert misreports(Text(words, "p")) == is_wrong


def test_accents_match_however_a_task_file_stores_them():
    assert contains([Text("Un café", "p")], "cafe\u0301")
