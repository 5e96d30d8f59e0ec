"""What the user is told when something goes wrong."""

import logging

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.cancelling import CancelledError

LONGEST_MESSAGE = 2000
UNEXPECTED = "Something went wrong on the server, and its log has the details."


def explained(error: Exception) -> str:
    """Our own errors speak for themselves. Any other is a bug, and goes to the log."""
    if isinstance(error, FuzzywebError):
        return str(error)[:LONGEST_MESSAGE]
    if isinstance(error, CancelledError):
        return "The draft was not finished, as it has been replaced."
    if isinstance(error, MemoryError):
        return "The server does not have enough memory for this."
    logging.getLogger("fuzzyweb").error("Unexpected error", exc_info=error)
    return UNEXPECTED
