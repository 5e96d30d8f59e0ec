"""The data sets that every tab may choose, and the settings that go with a choice."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.demos import DEMOS, Demo
from fuzzyweb.settings import SETTINGS, STEPS_PER_FRAME, Settings
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.painting import painting

SPEED = "steps_per_frame"


class Catalogue:
    def __init__(self, file: Dataset | None = None) -> None:
        demos = [_demo_dataset(key, demo) for key, demo in DEMOS.items()]
        self.datasets = [*([file] if file else []), *demos, painting(np.empty((0, 3)))]

    def find(self, key: str | None) -> Dataset:
        """With no key, the first."""
        for dataset in self.datasets:
            if key in (None, dataset.key):
                return dataset
        keys = ", ".join(dataset.key for dataset in self.datasets)
        raise FuzzywebError(f"There is no such data set. Choose from {keys}.")

    def declarations(self) -> dict[str, Any]:
        return {
            "settings": {
                name: {**asdict(setting), "whole": setting.whole}
                for name, setting in {**SETTINGS, SPEED: STEPS_PER_FRAME}.items()
            },
            "datasets": [
                {"key": d.key, "title": d.title, "watch": d.watch, "presets": dict(d.presets)}
                for d in self.datasets
            ],
            "default_dataset": self.datasets[0].key,
        }


def with_presets(settings: Settings, dataset: Dataset) -> Settings:
    """The defaults and the data set's presets. The seed and the rate are the user's, and stay."""
    return replace(
        Settings(**dataset.presets), seed=settings.seed, learning_rate=settings.learning_rate
    )


def configured(settings: Settings, speed: int, changes: Mapping[str, Any]) -> tuple[Settings, int]:
    if not changes.keys() <= {*SETTINGS, SPEED}:
        raise FuzzywebError(f"The settings are {', '.join(SETTINGS)} and {SPEED}.")
    learning = {name: value for name, value in changes.items() if name != SPEED}
    speed = int(STEPS_PER_FRAME.checked(SPEED, changes.get(SPEED, speed)))
    return replace(settings, **learning), speed


def _demo_dataset(key: str, demo: Demo) -> Dataset:
    split = demo.split()
    inputs, targets = split.examples.inputs, split.examples.targets
    return Dataset(key, demo.title, demo.watch, inputs, targets, split, demo.presets, demo.function)
