"""The words by which a message is known to tell of a failure, of a success, or of neither."""

# ruff: noqa: RUF001

import re


def _words(whole: str, stems: str = "(?!)") -> re.Pattern[str]:
    """`stems` may stand anywhere, for languages that inflect, join words or have no spaces."""
    return re.compile(rf"(?<![^\W\d])(?:{whole})(?![^\W\d])|{stems}", re.IGNORECASE)


_FAILED = (
    r"errors?|fail\w*|wrong|unable|(could ?n.?t|could not)(?! find)|unsuccessful|not (be )?\w+ed"
    r"|not sent|invalid|incorrect|denied|unexpected|timed out"
    r"|erreurs?|échec|échoué\w*|impossible de|n.a pas pu|fall[oó]|fallid[oa]|no se (pudo|ha podido)"
    r"|no (pudimos|hemos podido)|erros?|falh\w+|não foi possível|errore|fallit[oa]|impossibile"
    r"|non riuscit[oa]|fout(je|melding)?|mislukt|błąd|nie udało|hata(sı)?|başarısız|fel|feil|fejl"
    r"|virhe|chyba|hiba|eroare|gagal|kesalahan|lỗi|thất bại|konnten? nicht|schiefgelaufen"
)
_FAILED_STEMS = (
    "fehler|fehlgeschlagen|misslyck|mislyk|epäonnistu|nezdař|sikertelen|ошибк|не удалось|сбой"
    "|помилк|не вдалося|σφάλμα|απέτυχε|αποτυχ"
    "|エラー|失敗|できませんでした|失败|错误|錯誤|出错|无法|無法"
    "|오류|실패|못했|خطأ|فشل|تعذر|خطا|ناموفق|שגיאה|נכשל|त्रुटि|विफल|ผิดพลาด|ล้มเหลว|ไม่สำเร็จ"
)
FAILURE = _words(_FAILED, _FAILED_STEMS)
TROUBLE = _words(
    _FAILED + r"|\w+n['’]t|cannot|not|never|sorry|apolog\w+|unfortunately|w?h?oops\w*|uh.oh|oh no"
    r"|problems?|trouble|issues?|fault|snag|glitch|hiccup|outage|broke\w*|sideways|awry|amiss"
    r"|no (luck|reply|response|answer|signal|internet)|nothing (was|has been|got|went)|too long"
    r"|(try|tried|tap|click|press|send|submit|sign|log)\b.{0,40}\b(again|later)|another (go|try)"
    r"|retry\w*|resend|un(available|reachable|readable|sent|saved|delivered|confirmed)|offline"
    r"|(is|are|seems|was|went) down|time ?out|lost|dropped|interrupted|aborted|disconnected"
    r"|declined|rejected|refused|forbidden|expired|unauthori[sz]ed|taken|conflict|already|no longer"
    r"|(pick|choose|select|try|use) (another|a different)|someone else|stumbled|stuck|stalled"
    r"|sold out|bad|busy|overloaded|network|connection|gateway|http|(?<![\d#-])[45]0\d(?!\d)"
    r"|nicht|leider|erneut|pas|désolé\w*|réessay\w+|problème|lo sentimos|de nuevo|problema|não"
    r"|novamente|riprova\w*|niet|opnieuw|nie|ponownie|inte|ikke|tekrar|tidak|không|не",
    _FAILED_STEMS
    + "|ません|問題|もう一度|再試行|未能|重试|重試|异常|없습니다|다시 시도|[⚠❌✖✗✘⛔🚫❗]",
)
# These tell of trouble only in a message that also looks like an error.
SETBACK = _words(
    r"please|again|later|another|different|instead|someone|but|still|yet|no|nothing|without|too"
    r"|check|contact|support|server|service|system|moment|shortly|right now|hmm+|gone|missed"
)
# These use a word of trouble to say that there is none.
ALL_IS_WELL = _words(
    r"(no|without( any)?|not a) (problems?|errors?|issues?|trouble)"
    r"|(do not|don.t|not to) (worry|forget)"
    r"|can.t wait|won.t be long|(spelling|typing) errors?"
)
# What follows these is a tip, or something wished for, and has not happened.
ADVICE = _words(r"^\W*(if|in case|should|check|make sure|look (out )?for)\b.*")
WISH = _words(r"(to (get|have|see)|let.s get|wants?|would like|so that)\b.*")
NEGATED = _words(r"not (be )?\w+ed")
SUCCESS = _words(
    r"success\w*|saved|done|confirmed|completed?|thanks?|welcome|added|booked|uploaded|updated"
    r"|deleted|removed|placed|submitted|delivered|all (set|good)|(signed|logged) in|you.re in"
    r"|received|paid|reserved|accepted|processed|recorded|stored|applied|shipped|congratulations"
    r"|on (its|the|their) way|see you|went through|in your (cart|bag|basket)|will (ship|arrive)"
    r"|erfolgreich|gespeichert|bestätigt|danke|willkommen|merci|enregistrée?s?|confirmée?|bienvenue"
    r"|succès|gracias|éxito|guardad[oa]s?|confirmad[oa]|bienvenid[oa]|obrigad[oa]|sucesso|grazie"
    r"|salvat[oaie]|confermat[oa]|opgeslagen|bedankt|bevestigd",
    "успешно|сохранен|спасибо|完了|成功|ありがとう|保存しました|已保存|谢谢|완료|성공|감사",
)
# A claim about the action itself, which is false even beside a complaint.
CLAIM = _words(
    r"(order|payment|purchase|booking|appointment|reservation|upload|sign.?up|message)( \S*\d\S*)?"
    r"( is| was| has been| has)?( now| successfully)? (confirmed|placed|received|completed?"
    r"|accepted|successful|booked|sent|processed|gone through|went through)|on (its|the|their) way"
    r"|successfully|(added to|is (now )?in) (your|the) (cart|bag|basket)"
)
HEDGE = _words(
    r"if|whether|unless|until|once|when|before|may|might|maybe|perhaps|possibly|either"
    r"|check|verify|sure|no|nothing|none|\w+n['’]t|not|cannot|never|unable|without"
)
# Causes that lie with the user, and so are untrue when the server has failed.
BLAME = _words(
    r"(wrong|incorrect|invalid|bad) (e-?mail|user ?name|password|credentials|login|card)"
    r"|(password|credentials) (is |are |was )?(wrong|incorrect|invalid)"
    r"|(already|just|been|is|was) (been )?taken|already (booked|exists)|sold out|out of stock"
)
EMPTINESS = _words(r"(no|0) \w+|nothing|(could ?n.?t|not) (find|found)")
LEAKED = _words(r"undefined|object Object")
# A page that asks for something, or is still at work, has claimed nothing.
UNDECIDED = _words(
    r"please|required?|must|needs?|enter|select|choose|pick|fill|missing|at least|too \w+|sure"
    r"|wait|loading|sending|saving|uploading|processing|searching|typing|pending"
)
