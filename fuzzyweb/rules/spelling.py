"""How names and numbers are spelled in printed rules, and matched when people type them."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property, lru_cache

from fuzzyweb.rules.variables import BLANK

KEYWORDS = frozenset({"IF", "THEN", "AND", "OR", "IS", "NOT", "BLANK", "OTHERWISE"})
BARE_WORD = r'[^\s"():,?#%]+'


@lru_cache(4096)
def name_text(name: str) -> str:
    """The name bare where that cannot be misread, else as a JSON string."""
    if re.fullmatch(BARE_WORD, name) and name.isprintable() and name.upper() not in KEYWORDS:
        return name
    quoted = json.dumps(name, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)


def term_text(name: str) -> str:
    return "BLANK" if name == BLANK else name_text(name)


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def percent_text(probability: float) -> str:
    return f"{Decimal(number_text(probability)).scaleb(2):f}%"


def grouped_text(value: float) -> str:
    """A number for people to read, with its thousands marked: 1,850."""
    text = number_text(value + 0.0)
    return text if "e" in text else f"{Decimal(text):,f}"


def brief_text(value: float, span: float = 0) -> str:
    """A measured number to three figures, or more if they would hide a change of `span`."""
    digits = 3 + (math.ceil(math.log10(abs(value) / span)) if 0 < span < abs(value) else 0)
    whole = 10 ** (digits - 1) <= abs(value) < 1e15
    return grouped_text(round(value) if whole else float(f"{value:.{digits}g}"))


def change_text(change: float, is_factor: bool) -> str:
    """+3.2 or −3.2 for an amount, and ×1.4 for a factor."""
    if is_factor:
        return f"×{brief_text(change)}"
    return f"{'−' if change < 0 else '+'}{brief_text(abs(change))}"


def share_text(share: float) -> str:
    """A measured share, which reads 0% or 100% only if it is."""
    for decimals in range(4):
        if 0 < round(100 * share, decimals) < 100 or share in (0, 1):
            return f"{share:.{decimals}%}"
    return "under 0.001%" if share < 0.5 else "over 99.999%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 12, spell: Callable[[str], str] = name_text) -> str:
    """Up to `most` of the names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(spell, names[:most])) + more


def loose(name: str) -> str:
    return " ".join(name.split()).casefold()


class Names:
    """Names that a person may type: as spelled, or in another letter case if that is clear."""

    def __init__(self, names: Sequence[str]) -> None:
        self.all = names
        self._exact = {name: place for place, name in enumerate(names)}

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        places: dict[str, int | None] = {}
        for place, name in enumerate(map(loose, self.all)):
            places[name] = None if name in places else place
        return places

    def find(self, name: str) -> int | None:
        return self._exact[name] if name in self._exact else self._loose.get(loose(name))

    def hint(self, name: str) -> str:
        return f" Did you mean {term_text(nearest_name(name, self.all))}?" if self.all else ""


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    return Names(names).find(wanted)


def nearest_name(wanted: str, names: Sequence[str]) -> str:
    spelled = {loose(name): name for name in names}
    return spelled[get_close_matches(loose(wanted)[:200], spelled, n=1, cutoff=0)[0]]
