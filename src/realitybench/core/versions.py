"""Every stored format states its version, so that an older RealityBench never misreads it."""

from realitybench.core.errors import InputError


def check_format(what: object, found: float, known: int) -> None:
    """`what` is the file or folder. A version that is no number raises TypeError."""
    if found > known:
        raise InputError(f"{what} has format {found}; upgrade RealityBench to read it")
