"""Every setting, declared once. Controls, URL state, flags and validation come from here."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from fuzzyweb.errors import FuzzywebError


@dataclass(frozen=True)
class Setting:
    label: str
    default: float
    low: float
    high: float
    help: str

    @property
    def whole(self) -> bool:
        return isinstance(self.default, int)

    def checked(self, name: str, value: object) -> float:
        """The value as a plain number, or an error that gives the allowed range."""
        if isinstance(value, Real) and not isinstance(value, bool):
            fits = self.low <= value <= self.high  # type: ignore[operator]
            if fits and (not self.whole or isinstance(value, Integral)):
                return int(float(value)) if self.whole else float(value)
        kind = "a whole number" if self.whole else "a number"
        raise FuzzywebError(
            f"{name} must be {kind} from {self.low} to {self.high}, not {repr(value)[:40]}."
        )


def _declare(label: str, default: float, low: float, high: float, help: str) -> Any:
    return field(default=default, metadata={"setting": Setting(label, default, low, high, help)})


@dataclass(frozen=True)
class Settings:
    """What the learner is told. With the training rows, these fix the rules it finds."""

    max_rules: int = _declare("Rules", 12, 1, 50, "The most rules allowed. Fewer may be kept.")
    max_conditions: int = _declare("Conditions", 4, 1, 8, "The most conditions in one rule.")
    n_terms: int = _declare("Terms", 3, 2, 7, "Terms (low, medium, high) for each number input.")
    learning_rate: float = _declare("Learning rate", 0.1, 0.001, 1.0, "Adam's step size.")
    seed: int = _declare("Seed", 0, 0, 2**32 - 1, "The same seed repeats the same run.")

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.checked(name, getattr(self, name)))


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Settings)}

# These two shape how runs are driven, not what a run finds.
STEPS_PER_FRAME = Setting("Steps per frame", 1, 1, 100, "Training steps between two pictures.")
RESTARTS = Setting("Restarts", 1, 1, 1000, "Runs from different seeds. The best is kept.")
