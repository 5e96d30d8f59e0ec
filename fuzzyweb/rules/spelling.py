"""How names and numbers are spelled in printed rules and in messages."""

import json
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache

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


def operand_text(name: str) -> str:
    """A name that stands where a line could, and so must not pass for a number or a sign."""
    text = term_text(name)
    return f'"{text}"' if re.fullmatch(r"[-+]?\.?\d.*|[-+]|.*\*.*", text) and text == name else text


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


def rules_text(numbers: Iterable[int]) -> str:
    """Such as "rule 4" or "rules 4, 7"."""
    spelled = [str(number) for number in numbers]
    return f"rule{'s' * (len(spelled) > 1)} {listed(spelled)}"
