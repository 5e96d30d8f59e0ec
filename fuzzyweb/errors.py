class FuzzywebError(ValueError):
    """A fault in what the user gave us. The message names the cause and is fit to show."""
