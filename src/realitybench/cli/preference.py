"""`realitybench preference`."""


def preference() -> None:
    raise NotImplementedError
