"""Figures as people read them."""

from realitybench.core.types import Estimate

NOTHING = "\N{EN DASH}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if 0 < share < 1:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"


def interval(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def points(lead: float) -> str:
    return f"{100 * lead:+.1f}".replace("-", "\N{MINUS SIGN}")


def odds(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value >= 0.001 else "p < 0.001"


def dollars(amount: float | None) -> str:
    if amount is None:
        return NOTHING
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return (
        f"${amount:.4f}".removesuffix("0").removesuffix("0") if amount < 0.1 else f"${amount:,.2f}"
    )


def seconds(time: float | None) -> str:
    if time is None:
        return NOTHING
    if time < 0.001:
        return "< 1 ms"
    return f"{time:,.1f} s" if time >= 1 else f"{1000 * time:.0f} ms"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_words(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ")


def moment(stored: str) -> str:
    """From 2026-03-10T04:25:14Z."""
    return f"{stored[:10]} {stored[11:16]} UTC"
