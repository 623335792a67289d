"""The error that skips one measurement and not the whole run."""

COMPILATION_TIMEOUT = "the time for compilation ran out"


class CannotRunError(Exception):
    """The message is the cause, without the problem's sizes, so that equal causes can be counted."""


def require(condition: bool, cause: str) -> None:
    if not condition:
        raise CannotRunError(cause)
