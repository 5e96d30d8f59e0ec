"""The commands' options, and how each one's text becomes a value."""

import csv
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from fuzzyweb.settings import FOLDS, RESTARTS, SETTINGS, Setting

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


class _Written(click.ParamType):
    """Text in the form of `name`. Whatever `read` cannot make sense of gets that form in reply."""

    def __init__(self, name: str, read: Callable[[str], Any]) -> None:
        self.name, self.read = name, read

    def get_metavar(self, *_: Any, **__: Any) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.read(value)
        except (ValueError, LookupError, ArithmeticError, csv.Error):
            self.fail(f"write {self.name}, not {value!r}.", param, ctx)


def _pair(read: Callable[[str], Any], needs_name: bool = True) -> Callable[[str], tuple[str, Any]]:
    def read_pair(text: str) -> tuple[str, Any]:
        name, _, value = text.rpartition("=")
        if not value.strip() or (needs_name and not name):
            raise ValueError(text)
        return name, read(value.strip())

    return read_pair


def _one_of(meanings: dict[str, Any]) -> Callable[[str], Any]:
    return lambda text: meanings[text.lower()]


def _order(text: str) -> tuple[str, list[str]]:
    """The first = ends the name, since values such as >=50 are common in an order."""
    name, values = text.split("=", 1)
    return name, next(csv.reader([values], skipinitialspace=True, strict=True))


def _value(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value.strip()


def _split(text: str) -> tuple[str, str | None]:
    method, colon, column = text.partition(":")
    allowed = ("latest", "group") if colon else ("auto", "random", "latest")
    if method.lower() not in allowed or (colon and not column):
        raise ValueError(text)
    return method.lower(), column or None


def _lags(text: str) -> str | list[int]:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else []
    return [int(word) for word in text.split(",")]


def _class_weight(text: str) -> tuple[str, float] | str:
    return "balanced" if text.lower() == "balanced" else _pair(float)(text)


def _probability(text: str) -> float:
    probability = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 < probability < 1:
        raise ValueError(text)
    return float(probability)


_KIND = _Written(
    "COLUMN=number|category", _pair(_one_of({"number": "number", "category": "category"}))
)
_MISSING = _Written("[COLUMN=]CODE", _pair(str, needs_name=False))
_ORDER = _Written("COLUMN=LEAST,...,MOST", _order)
_SPLIT = _Written("auto|random|latest[:COLUMN]|group:COLUMN", _split)
_CLASS_WEIGHT = _Written("balanced|CLASS=WEIGHT", _class_weight)
_MONOTONE = _Written("COLUMN=+1|-1", _pair(_one_of({"+1": 1, "1": 1, "-1": -1})))
_THRESHOLD = _Written("[CLASS=]PROBABILITY", _pair(_probability, needs_name=False))


class FormatOption(click.Option):
    """Lists the export formats, which are too slow to import for anything but its own help."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from fuzzyweb.exports import FORMATS

        named = ", ".join(f"{name} ({each.label})" for name, each in FORMATS.items())
        self.help = f"{named}. Default: by the suffix of --out."
        return super().get_help_record(ctx)


def _together(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _setting(name: str, setting: Setting) -> Callable:
    numbers: Any = click.IntRange if setting.whole else click.FloatRange
    return click.option(
        f"--{name.removeprefix('n_').replace('_', '-')}",
        name,
        type=click.Choice(setting.choices, case_sensitive=False)
        if setting.choices
        else numbers(setting.low, setting.high),
        metavar=None if setting.choices else "N" if setting.whole else "X",
        default=setting.default,
        show_default=True,
        help=setting.help,
    )


def out(help: str = "Write this file, and not to stdout.") -> Callable:
    return click.option("--out", "-o", type=click.Path(dir_okay=False, path_type=Path), help=help)


# fmt: off
reading = _together(
    click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--header-row", type=click.IntRange(1), metavar="N",
                 help="The row of the file that holds the columns' names."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
)

columns = _together(
    click.option("--target", "-t", "targets", multiple=True, metavar="COLUMN",
                 help="What to predict. Repeatable. Default: the last column."),
    click.option("--input", "inputs", multiple=True, metavar="COLUMN",
                 help="Learn from these columns only. Repeatable."),
    click.option("--exclude", multiple=True, metavar="COLUMN",
                 help="Leave this column out. Repeatable."),
    click.option("--kind", "kinds", multiple=True, type=_KIND,
                 help="How to read a column. A category target has classes. Repeatable."),
    click.option("--order", "orders", multiple=True, type=_ORDER,
                 help="Put a category's values in order, for AT LEAST and AT MOST. Repeatable."),
    click.option("--missing", multiple=True, type=_MISSING,
                 help="A number that stands for missing, in one column or in all. Repeatable."),
)

weight = click.option("--weight", metavar="COLUMN", help="The column that holds each row's weight.")

in_time = _together(
    click.option("--time", metavar="COLUMN",
                 help="When each row was observed. Default: found from the rows."),
    click.option("--group", metavar="COLUMN",
                 help="Whose each row is, such as a patient. Default: found from the rows."),
    click.option("--lags", type=_Written("auto|none|1,2,7", _lags),
                 help="Add the values of so many steps before as inputs. Default: auto if there is "
                      "no other input, and else none."),
    click.option("--change/--no-change", default=None,
                 help="With lags, whether rules give the change since the last step. Default: if "
                      "the last value is a better start than the mean."),
)

learning = _together(
    click.option("--rules", type=FILE, help="Rules to keep, in the printed syntax."),
    click.option("--monotone", multiple=True, type=_MONOTONE,
                 help="As this input rises, the prediction never falls (+1) or never rises (-1). "
                      "Repeatable."),
    weight,
    click.option("--class-weight", multiple=True, type=_CLASS_WEIGHT,
                 help="Make every class count the same, or weigh one. Repeatable."),
    click.option("--threshold", type=_THRESHOLD,
                 help="Of two classes, predict this one from this probability up, such as 0.2 or "
                      "20%. Default class: the rarer."),
    *(_setting(name, setting) for name, setting in {**SETTINGS, "restarts": RESTARTS}.items()),
    click.option("--jobs", type=click.IntRange(-1), metavar="N",
                 help="Processes for the restarts. -1 uses every core."),
)

splitting = _together(
    click.option("--split", type=_SPLIT,
                 help="Which rows to test on. Default: the latest of a dated table, else random. "
                      "Without a column, latest goes by row order."),
    click.option("--all-rows", is_flag=True, help="Train on every row, leaving none to score on."),
)

scoring = _together(
    splitting,
    click.option("--no-baselines", is_flag=True, help="Do not fit other models for comparison."),
    _setting("folds", FOLDS),
)

output = click.option("--output", metavar="NAME", help="The target or class to speak of.")

asking = _together(
    click.option("--row", type=int, metavar="N", help="FILE's row, as a spreadsheet numbers it."),
    click.option("--set", "values", multiple=True, type=_Written("INPUT=VALUE", _value),
                 help="Give an input this value. Repeatable."),
    click.option("--at-least", type=float, metavar="X", help="List changes that reach X or more."),
    click.option("--at-most", type=float, metavar="X", help="List changes that reach X or less."),
    click.option("--to", metavar="CLASS", help="List changes that lead to this class."),
    click.option("--vary", multiple=True, metavar="INPUT",
                 help="Only these inputs may change. Repeatable. Default: all that rules read."),
    click.option("--keep", multiple=True, metavar="INPUT",
                 help="This input may not change. Repeatable."),
    output,
)

region = _together(
    click.option("--set", "values", multiple=True, type=_Written("INPUT=VALUE|LOW..HIGH", _value),
                 help="Hold an input to this. Repeat it for several inputs or categories."),
    output,
)
# fmt: on
