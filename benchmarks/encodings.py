"""How often each detector of encodings reads a made-up table exactly.

    python -m benchmarks.encodings [SEED]

The tables have few words and many numbers. Their words are Faker's and the Unicode CLDR's.
"""

import csv
import io
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

import cchardet
import chardet
import chardetng_py
import charset_normalizer
from babel import Locale
from babel.units import get_unit_name
from faker import Faker

from fuzzyweb.data.decoding import ENCODINGS, encoding_of
from fuzzyweb.errors import FuzzywebError

FILES_PER_GROUP = 600
WESTERN = "de_DE fr_FR es_ES pt_BR it_IT nl_NL sv_SE da_DK fi_FI"
GROUPS = {
    "signs only": {"cp1252": "en_GB"},
    "£ and names": {"cp1252": "en_IE"},
    "Western": {"cp1252": WESTERN},
    "Central": {"cp1250": "pl_PL cs_CZ sk_SK hu_HU hr_HR sl_SI"},
    "others": {
        "cp1251": "ru_RU uk_UA",
        "cp1253": "el_GR",
        "cp1254": "tr_TR",
        "cp1255": "he_IL",
        "cp1256": "ar_SA",
        "gb18030": "zh_CN",
        "big5": "zh_TW",
        "cp932": "ja_JP",
        "cp949": "ko_KR",
    },
    "Unicode": dict.fromkeys(("utf-8", "utf-8-sig", "utf-16", "utf-16-le"), f"{WESTERN} pl_PL"),
}
ENGLISH = ["Age", "Income", "Loan", "price", "Area", "flow", "Region", "total cost", "Temp", "y"]
MEASURES = ["year", "day", "hour", "length-meter", "mass-ton", "volume-liter", "area-hectare"]
UNITS = ["°C", "m²", "m³", "µg/m³", "€", "£", "‰", "±", "kg", "%", "mm", "m³/h"]
AMOUNTS = {
    "en_GB": ["£{}", "£{}", "€{}", "¥{}", "{} °C", "{}°", "{} m²", "{} m³", "{}\xa0kg", "–{}"],
    "en_IE": ["£{}"],
    "pl_PL": ["{} zł", "{}\xa0zł"],
    "cs_CZ": ["{} Kč", "{}\xa0Kč"],
}


@cache
def words_of(locale: str) -> tuple[list[str], list[list[str]]]:
    """Names for columns, and lists of values."""
    fake, known = Faker(locale), Locale.parse(locale)
    fake.seed_instance(0)
    names = [str(get_unit_name(measure, locale=known)) for measure in MEASURES]
    made = [[make() for _ in range(200)] for make in (fake.city, fake.last_name, fake.job)]
    months = [*known.months["stand-alone"]["wide"].values()]
    return names + fake.words(40), [*made, months, [*known.territories.values()]]


def table(locale: str, chance: random.Random) -> str:
    local, lists = words_of(locale)
    names = chance.sample(chance.choice([ENGLISH, local]), chance.randint(2, 7))
    names = [f"{n} ({chance.choice(UNITS)})" if chance.random() < 0.15 else n for n in names]
    separator, amounts = chance.choice(",;\t"), AMOUNTS.get(locale, ["{} €", "€{}"])
    marks = str.maketrans(",.", ",." if separator == "," else chance.choice([".,", "\xa0,"]))
    forms = [chance.choice(amounts) if chance.random() < 0.3 else "{}" for _ in names]
    styles = [chance.choice([",.0f", ",.2f", ".1f", ".0f"]) for _ in names]
    n_words = 0 if locale == "en_GB" else chance.choice([0, 3, 5, 12])
    values = chance.sample(chance.choice(lists), n_words)
    if locale == "en_IE":  # English, with amounts and a foreign word or two
        forms[-1] = "£{}"
        values += chance.sample(chance.choice(words_of(chance.choice(WESTERN.split()))[1]), 4)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(names)
    for _ in range(chance.choice([15, 100, 800, 3000])):
        numbers = (format(chance.uniform(0, 90_000), style).translate(marks) for style in styles)
        row = [*map(str.format, forms, numbers)]
        writer.writerow([chance.choice(values), *row[1:]] if values else row)
    return file.getvalue()


def corpus(seed: int) -> Iterator[tuple[str, str, bytes]]:
    """Each file's group, encoding and bytes. None is plain ASCII."""
    chance = random.Random(seed)
    for group, pages in GROUPS.items():
        n_files = 0
        while n_files < FILES_PER_GROUP:
            encoding = chance.choice([*pages])
            data = table(chance.choice(pages[encoding].split()), chance).encode(encoding, "ignore")
            if not data.isascii():
                n_files += 1
                yield group, encoding, data


def normalizer(data: bytes) -> str | None:
    best = charset_normalizer.from_bytes(data, cp_isolation=[*ENCODINGS, "utf_16_le"]).best()
    return best and best.encoding


DETECTORS: dict[str, Callable[[bytes], str | None]] = {
    "fuzzyweb": encoding_of,
    "chardet": lambda data: chardet.detect(data, compat_names=False)["encoding"],
    "charset-normalizer": normalizer,
    "cchardet": lambda data: cchardet.detect(data)["encoding"],
    "chardetng": lambda data: chardetng_py.detect(data, allow_utf8=True),
}


def is_read(detect: Callable[[bytes], str | None], data: bytes, encoding: str) -> bool:
    with suppress(UnicodeError, LookupError, FuzzywebError):
        return data.decode(detect(data) or "ascii").lstrip("\ufeff") == data.decode(encoding)
    return False


def main(seed: int) -> None:
    right: dict[str, Counter[str]] = defaultdict(Counter)
    for group, encoding, data in corpus(seed):
        for name, detect in DETECTORS.items():
            right[name][group] += is_read(detect, data, encoding)
    print(" " * 20, *(f"{group:>11}" for group in GROUPS))
    for name, counts in right.items():
        print(f"{name:20}", *(f"{counts[group] / FILES_PER_GROUP:11.1%}" for group in GROUPS))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
