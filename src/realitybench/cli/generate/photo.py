"""`realitybench generate photo`."""


def photo() -> None:
    raise NotImplementedError
