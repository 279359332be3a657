"""`realitybench calibrate imagegen`."""


def imagegen() -> None:
    raise NotImplementedError
