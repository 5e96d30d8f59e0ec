"""Stop long work once nobody waits for it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

Result = TypeVar("Result")

_is_wanted = ContextVar[Callable[[], bool]]("is_wanted", default=lambda: True)


class CancelledError(Exception):
    """Not a `FuzzywebError`, which callers take for an answer and might keep."""


def while_wanted(is_wanted: Callable[[], bool], job: Callable[[], Result]) -> Result:
    """Do the job in this thread. It ends in `CancelledError` soon after it is no longer wanted."""
    token = _is_wanted.set(is_wanted)
    try:
        return job()
    finally:
        _is_wanted.reset(token)


def stop_if_unwanted() -> None:
    if not _is_wanted.get()():
        raise CancelledError
