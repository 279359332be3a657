"""What the buttons that no task describes are called: those of dialogs, and of error messages."""

# ruff: noqa: RUF001


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


CONFIRM = _names(
    """yes, confirm, sure, really, delete, remove, discard, ja, oui, sí, sim, sì, tak, evet, да,
    bestätigen, löschen, confirmer, supprimer, confirmar, eliminar, excluir, conferma, elimina,
    verwijderen, удалить, はい, 削除, 确认, 确定, 確認, 確定, 删除, 刪除, 확인, 삭제, نعم"""
)
YES = [*CONFIRM, "ok", "continue", "proceed"]
NO = _names(
    """cancel, no, keep, never mind, back, don't, undo, close, not now, nein, non, não, nee, nie,
    hayır, нет, abbrechen, annuler, cancelar, annulla, annuleren, anuluj, iptal, отмена, いいえ,
    キャンセル, 取消, 취소, 아니요, إلغاء"""
)
RETRY = _names(
    """retry, try again, again, resend, reload, refresh, another go, once more, erneut, wiederholen,
    nochmal, réessayer, reintentar, de nuevo, novamente, riprova, opnieuw, ponów, ponownie, tekrar,
    повторить, 再試行, 再読み込み, もう一度, 重试, 重試, 다시"""
)
DISMISS = _names(
    """ok, okay, close, dismiss, got it, understood, back, cancel, ×, ✕, schließen, fermer, cerrar,
    fechar, chiudi, sluiten, закрыть, 閉じる, 关闭, 닫기"""
)
NEXT_MONTH, LAST_MONTH = (
    _names("next month, next, ›, >"),
    _names("previous month, prev, previous, ‹, <"),
)
MORE = _names("increase, increment, +, plus, more")
