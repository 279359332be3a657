"""`realitybench generate shapes`."""


def shapes() -> None:
    raise NotImplementedError
