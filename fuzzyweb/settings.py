"""Every setting, declared once. Controls, URL state, flags and validation come from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal

from fuzzyweb.errors import FuzzywebError


@dataclass(frozen=True)
class Setting:
    """A number from `low` to `high`, or one of `choices`. A default of None means automatic."""

    label: str
    default: float | str | None
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()

    @property
    def whole(self) -> bool:
        return not self.choices and isinstance(self.low, int)

    def checked(self, name: str, value: object) -> Any:
        """The plain value, or an error that calls the setting `name` and says what it allows."""
        if value is None and self.default is None:
            return None
        if isinstance(value, str) and value in self.choices:
            return str(value)
        if isinstance(value, Real) and not isinstance(value, bool) and not self.choices:
            fits = self.low <= value <= self.high  # type: ignore[operator]
            if fits and (not self.whole or isinstance(value, Integral)):
                return int(float(value)) if self.whole else float(value)
        kind = "a whole number" if self.whole else "a number"
        allowed = " or ".join(self.choices) or f"{kind} from {self.low} to {self.high}"
        given = "empty" if value is None else repr(value)[:40]
        raise FuzzywebError(f"{name} must be {allowed}, not {given}.")


def _declare(label: str, default: Any, help: str, *limits: float, **choices: Any) -> Any:
    setting = Setting(label, default, help, *limits, **choices)  # type: ignore[arg-type]
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True)
class Settings:
    """What the learner is told. With the training rows, these fix the rules it finds.

    `monotone` gives 1 for an input with which the prediction never falls, and -1 for never rises.
    """

    max_rules: int | None = _declare(
        "Rules", None, "The most rules. Automatic: 16, or more for many classes.", 1, 500
    )
    max_conditions: int | None = _declare(
        "Conditions per rule",
        None,
        "The most conditions in a rule. Automatic: 3, or 4 for cases.",
        1,
        8,
    )
    n_terms: int | None = _declare(
        "Terms per input",
        None,
        "The most terms (low, medium, high) of a number input. Automatic: as many as it earns, "
        "or 3 for cases.",
        2,
        7,
    )
    learning_rate: float = _declare(
        "Learning rate", 0.1, "How far each step of the search moves.", 0.001, 1.0
    )
    seed: int = _declare("Seed", 0, "The same seed repeats the same run.", 0, 2**32 - 1)
    form: Literal["auto", "effects", "cases", "linear"] = _declare(
        "Kind of rule",
        "auto",
        "Effects each add an amount, cases each give a value, and linear rules each give a line. "
        "Auto is effects, unless the given rules are cases.",
        choices=("auto", "effects", "cases", "linear"),
    )
    link: Literal["identity", "log"] = _declare(
        "Scale of effects",
        "identity",
        "With identity, effects add up. With log, they multiply a positive target.",
        choices=("identity", "log"),
    )
    monotone: Mapping[str, int] = field(default_factory=dict, hash=False)

    @property
    def searched_form(self) -> Literal["auto", "effects", "cases"]:
        """Linear rules are found as cases, and get their lines last."""
        return "cases" if self.form == "linear" else self.form

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.checked(name, getattr(self, name)))
        if not isinstance(self.monotone, Mapping):
            raise FuzzywebError('monotone must map inputs to 1 or -1, such as {"weight": -1}.')
        for name, sign in self.monotone.items():
            if not isinstance(name, str):
                raise FuzzywebError(
                    f'monotone takes names, such as "x0" for an array, not {name!r}.'
                )
            if sign not in (-1, 0, 1):
                raise FuzzywebError(f"monotone must be 1, -1 or 0 for {name!r}, not {sign!r}.")
        signs = {name: int(sign) for name, sign in self.monotone.items() if sign}
        object.__setattr__(self, "monotone", signs)


SETTINGS: dict[str, Setting] = {
    f.name: f.metadata["setting"] for f in fields(Settings) if f.metadata
}

# These shape how runs are driven, not what a run finds.
STEPS_PER_FRAME = Setting("Speed", 1, "Training steps between two pictures.", 1, 100)
FOLDS = Setting(
    "Folds", 5, "Refits on folds of the training rows, for intervals. 0 for none.", 0, 20
)
RESTARTS = Setting("Restarts", 1, "Runs from different seeds. The best is kept.", 1, 1000)
