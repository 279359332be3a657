"""`realitybench calibrate photo`."""


def photo() -> None:
    raise NotImplementedError
