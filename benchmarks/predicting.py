"""Writing predictions, beside pyarrow's CSV writer, and the memory that `fuzzyweb predict` takes.

    python -m benchmarks.predicting

Our time includes working the predictions out. pyarrow is given the finished table. Both write to
memory, and each time is the least processor time of five, measured in the same run.
"""

import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from fuzzyweb import RuleBook
from fuzzyweb.data.predictions import predict_table
from fuzzyweb.data.reading import load_table

INPUT = "INPUT x0: range -3 to 3\nTERM low: at -3\nTERM high: at 3\n"
MEASURED_COMMAND = """
import pathlib
from fuzzyweb.cli import main
main()
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def book_of(n_classes: int) -> RuleBook:
    if not n_classes:
        rules = "START y AT 1\nIF x0 IS high THEN y RISES BY 7\n"
        return RuleBook.parse(f"{rules}{INPUT}OUTPUT y: range 0 to 9")
    names = [f"c{number}" for number in range(n_classes)]
    rules = "".join(f"IF x0 IS high THEN ODDS OF {name} TIMES 3\n" for name in names[:12])
    return RuleBook.parse(f"{rules}{INPUT}OUTPUT y: one of {', '.join(names)}")


def rows_of(n_rows: int, n_numbers: int, text: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_numbers)).round(3)).add_prefix("x")
    if text:
        frame["city"] = random.choice(["Zürich", "Paris, TX", "=A1"], n_rows)
        frame["day"] = pd.date_range("2000", periods=n_rows, freq="h").date
        frame["note"] = [f"order-{number}" for number in range(n_rows)]
    return frame


def seconds_for(job: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def compare(name: str, book: RuleBook, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    predictions = predict_table(book, load_table(data, book=book))
    finished = pa.Table.from_pandas(predictions.frame)
    theirs = seconds_for(lambda: pyarrow.csv.write_csv(finished, io.BytesIO()))
    ours = seconds_for(lambda: io.BytesIO().writelines(map(str.encode, predictions.csv_blocks())))
    print(f"{name:46} {ours:5.2f} s, {ours / theirs:.1f}× pyarrow's {theirs:.2f} s", flush=True)


def memory(n_rows: int) -> None:
    """The same rows through books of more and more classes."""
    with tempfile.TemporaryDirectory() as folder:
        model, rows, out = (Path(folder, name) for name in ("model.json", "rows.csv", "out.csv"))
        rows_of(n_rows, 5).to_csv(rows, index=False)
        first = 0
        for n_classes in (2, 20, 200):
            book_of(n_classes).save(model)
            command = [sys.executable, "-c", MEASURED_COMMAND, "predict", model, rows, "-o", out]
            peak = int(subprocess.run(command, capture_output=True, check=True).stdout) // 1024
            first, size = first or peak, out.stat().st_size // 2**20
            print(
                f"{n_rows:,} rows, {n_classes:3} classes: {size:4} MB written, {peak} MB at the "
                f"peak, {peak / first:.2f}× the first",
                flush=True,
            )


def main() -> None:
    numbers, plain = rows_of(300_000, 12), book_of(0)
    compare("20,000 rows, 200 classes", book_of(200), rows_of(20_000, 5).to_csv(index=False))
    compare("300,000 rows of 12 numbers", plain, numbers.to_csv(index=False))
    compare(
        "The same with decimal commas", plain, numbers.to_csv(index=False, sep=";", decimal=",")
    )
    compare("The same from Parquet", plain, numbers.to_parquet())
    awkward = numbers.mask(numbers.abs() < 0.01).mask(numbers.abs() > 3, 1e-7)
    compare("The same with NA and 1e-07", plain, awkward.to_csv(index=False, na_rep="NA"))
    text = rows_of(300_000, 3, text=True).to_csv(index=False)
    compare("300,000 rows with dates, quotes and formulas", plain, text)
    memory(100_000)


if __name__ == "__main__":
    main()
