"""The data sets that every tab may choose, and the settings that go with a choice."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fuzzyweb import assets
from fuzzyweb.book import RuleBook
from fuzzyweb.data.table import PAGE_LIMITS, ReadOptions
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.demos import DEMOS, Demo
from fuzzyweb.rules.spelling import listed, name_text
from fuzzyweb.rules.variables import NumberInput, NumberTarget
from fuzzyweb.settings import SETTINGS, STEPS_PER_FRAME, Settings
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.painting import painting
from fuzzyweb.web.sources.table_datasets import dataset_for
from fuzzyweb.web.sources.table_messages import TableChoices
from fuzzyweb.web.sources.uploads import Upload

SPEED = "steps_per_frame"
CONTROLS = {**SETTINGS, SPEED: STEPS_PER_FRAME}


class Catalogue:
    def __init__(self, file: Dataset | None = None) -> None:
        demos = [_demo_dataset(key, demo) for key, demo in DEMOS.items()]
        self.datasets = [
            *([file] if file else []),
            *demos,
            *_fan_datasets(),
            painting(np.empty((0, 3))),
        ]

    def offers(self, key: str | None) -> bool:
        return any(dataset.key == key for dataset in self.datasets)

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
                for name, setting in CONTROLS.items()
            },
            "datasets": [
                {"key": d.key, "title": d.title, "presets": dict(d.presets)} for d in self.datasets
            ],
            "default_dataset": self.datasets[0].key,
        }


def with_presets(settings: Settings, dataset: Dataset) -> Settings:
    """The defaults and the data set's presets. The seed and the rate are the user's, and stay."""
    return replace(
        Settings(**dataset.presets), seed=settings.seed, learning_rate=settings.learning_rate
    )


def carried(settings: Settings, old: Dataset, table: Dataset) -> Settings:
    """From one table to the next, settings stay. Those about a target stay while they apply."""
    new = settings if old.upload else with_presets(settings, table)
    ours, theirs = ([target.name for target in each.targets] for each in (old, table))
    if (ours, old.classes) != (theirs, table.classes) or not (old.upload or old.key == "model"):
        return replace(new, link="identity", monotone={})
    is_positive = all(isinstance(t, NumberTarget) and t.low > 0 for t in table.targets)
    link = settings.link if is_positive and not table.has_change else "identity"
    return replace(new, link=link, monotone=possible_directions(settings.monotone, table, new.form))


def possible_directions(signs: Mapping[str, int], dataset: Dataset, form: str) -> dict[str, int]:
    if form not in ("auto", "effects") or len(dataset.classes or ()) > 2:
        return {}
    ordered = {v.name for v in dataset.inputs if isinstance(v, NumberInput) or v.order}
    return {name: sign for name, sign in signs.items() if name in ordered}


def not_kept(old: Settings, new: Settings) -> list[str]:
    """What a person had decided about the target, and has lost with a change of columns."""
    lost = ["the log link"] * (old.link == "log" != new.link)
    lost += (f"monotone {name_text(name)}" for name in old.monotone if name not in new.monotone)
    return [f"Not kept, as it no longer applies: {listed(lost, spell=str)}."] if lost else []


def configured(settings: Settings, speed: int, changes: Mapping[str, Any]) -> tuple[Settings, int]:
    """A refusal calls a setting by its label on the page."""
    if not changes.keys() <= {*CONTROLS, "monotone"}:
        raise FuzzywebError(f"The settings are {', '.join(CONTROLS)} and monotone.")
    values = {
        name: CONTROLS[name].checked(CONTROLS[name].label, value) if name in CONTROLS else value
        for name, value in changes.items()
    }
    speed = values.pop(SPEED, speed)
    return replace(settings, **values), speed


def first_settings(dataset: Dataset, changes: Mapping[str, Any]) -> tuple[Settings, int]:
    """The defaults, then the data set's presets, then `changes`."""
    changes = {SPEED: STEPS_PER_FRAME.default, **changes}
    return configured(Settings(**dataset.presets), 0, changes)


def _fan_datasets() -> list[Dataset]:
    folder = assets.folder("static") / "examples"
    fan = RuleBook.load(folder / "fan.fis")
    log = Upload.read(folder / "fan-log.csv", "fan-log.csv", ReadOptions(), PAGE_LIMITS)
    watch = "A small Mamdani system. Click its surface, drag a term, or press Shrink."
    return [
        replace(Dataset.of_book(fan, "Fan controller"), key="fan", watch=watch),
        replace(dataset_for(fan, log, TableChoices()), key="fan-log", title="Fan with a log"),
    ]


def _demo_dataset(key: str, demo: Demo) -> Dataset:
    split = demo.split()
    inputs, targets = split.examples.inputs, split.examples.targets
    return Dataset(key, demo.title, demo.watch, inputs, targets, split, demo.presets, demo.function)
