"""Learn a few readable fuzzy IF-THEN rules from a table."""

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.book import RuleBook

__all__ = ["FuzzywebError", "RuleBook"]
