"""What one server takes on. docs/server.md lists these for users."""

from dataclasses import dataclass

from fuzzyweb.book import RuleBook
from fuzzyweb.data.table import PAGE_LIMITS
from fuzzyweb.data.table import Limits as TableLimits
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.constants import ROWS
from fuzzyweb.rules.variables import NumberInput

MB = 2**20
MOST_RULES = 2500
MOST_CONDITIONS = 20_000
MOST_TERMS = 100
HIGHEST_NUMBER = 2 * MOST_RULES
"""There is a switch for every number up to the highest."""


@dataclass(frozen=True)
class Limits:
    open_tabs: int = 64
    sockets: int = 512
    """Also counts pages that wait for a seat. It keeps connections free for HTTP."""
    absent_tabs: int = 100
    """Kept for a reload or a sleeping laptop: this many with edits or tables, as many without."""
    absent_seconds: float = 72 * 3600
    absent_table_seconds: float = 3600
    """After this long, an absent tab gives way if its table's memory is needed."""
    all_tables_bytes: int = 2000 * MB
    table: TableLimits = PAGE_LIMITS


LIMITS = Limits()


def require_showable(book: RuleBook) -> None:
    """A loaded or written book is drawn many times a second, so it cannot be of just any size."""
    rules = book.on_and_off
    terms = (len(v.terms) for v in book.inputs if isinstance(v, NumberInput))
    sets = (len(output.terms) for output in book.outputs if output.is_fuzzy)
    for count, most, things in (
        (len(rules), MOST_RULES, "rules"),
        (max((rule.number for rule in rules), default=0), HIGHEST_NUMBER, "as a rule's number"),
        (len(book.retired), HIGHEST_NUMBER, "numbers of dropped rules"),
        (sum(len(rule.conditions) for rule in rules), MOST_CONDITIONS, "conditions"),
        (len(book.inputs) + len(book.targets), PAGE_LIMITS.columns, "inputs and targets"),
        (max(terms, default=0), MOST_TERMS, "terms an input"),
        (max(sets, default=0), MOST_TERMS, "fuzzy sets an output"),
        (len(book.class_target.classes) if book.class_target else 0, ROWS.most_classes, "classes"),
    ):
        if count > most:
            raise FuzzywebError(f"The page shows rule books with up to {most:,} {things}.")
    if not book.inputs:
        raise FuzzywebError("The page shows only rule books that have inputs.")
