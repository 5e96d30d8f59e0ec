class FuzzywebError(ValueError):
    """A fault in what the user gave us. The message names the cause and is fit to show."""


class MissingExtraError(FuzzywebError, ImportError):
    """An optional library is not installed. The message says how to install it."""
