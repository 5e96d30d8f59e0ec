"""Prediction time against pyfuzzylite's: python -m benchmarks.systems FOLDER

FOLDER holds user_washer.fis and user_irrigation.fis, at any depth. A second table gives the time to
refuse a file past a limit, against the time to open one with the most rules allowed.
"""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path

import fuzzylite
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.protocol import print_table, timed
from fuzzyweb import FuzzywebError, RuleBook
from tests.rules.pump import FLL, HUGE

ROWS = {"user_washer.fis": (1, 1000, 100_000), "user_irrigation.fis": (1, 1000, 10_000)}
REPEATS = 3


def their_predictions(engine: fuzzylite.Engine, rows: np.ndarray) -> np.ndarray:
    """All rows at once."""
    for variable, column in zip(engine.input_variables, rows.T, strict=True):
        variable.value = column
    with np.errstate(invalid="ignore"):
        engine.process()
    return np.column_stack([variable.value for variable in engine.output_variables])


def compared(path: Path, n_rows: int) -> list[str]:
    """pyfuzzylite reads no FIS, so it runs our FLL export, which samples the same 101 points."""
    book = RuleBook.load(path)
    engine = fuzzylite.FllImporter().from_string(book.export("fll"))
    lows, highs = zip(
        *((each.minimum, each.maximum) for each in engine.input_variables), strict=True
    )
    rows = np.random.default_rng(0).uniform(lows, highs, (n_rows, len(lows)))
    (ours, our_time), (theirs, their_time) = (
        min((timed(work) for _ in range(REPEATS)), key=lambda run: run[1])
        for work in (partial(book.predict, rows), partial(their_predictions, engine, rows))
    )
    gap = np.abs(ours.reshape(theirs.shape) - theirs) / book.spans
    sizes = (f"{count:,}" for count in (len(book.rules), n_rows))
    figures = (f"{x:.2g}" for x in (our_time, their_time, our_time / their_time, gap.max()))
    return [path.name, *sizes, *figures]


def seconds_to_read(text: str) -> float:
    def read() -> None:
        with suppress(FuzzywebError):
            RuleBook.loads(text)

    return min(timed(read)[1] for _ in range(REPEATS))


def refusals() -> list[list[str]]:
    largest = FLL + "  rule: if level is low then flow is slow\n" * 9997
    opening = timed(partial(RuleBook.loads, largest))[1]
    return [[name, f"{seconds_to_read(text()) / opening:.2g}"] for name, text in HUGE.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, cases = parser.parse_args().folder, []
    for name, sizes in ROWS.items():
        if not (path := next(folder.rglob(name), None)):
            parser.error(f"{folder} holds no {name}")
        cases += [(path, n_rows) for n_rows in sizes]
    header = ["system", "rules", "rows", "our seconds", "theirs", "ratio", "largest gap / range"]
    with threadpool_limits(1):
        print_table(header, (compared(*case) for case in cases))
    print_table(["too many", "refusing / opening"], refusals())


if __name__ == "__main__":
    main()
