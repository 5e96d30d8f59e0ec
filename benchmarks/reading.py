"""Reading at the page's limits, and refusal past them, each in a process with capped memory.

    python -m benchmarks.reading

Processor times are given as ratios to pandas.read_csv on the plain file, measured in the same run.
The last lines show how the time for each cell changes as rows or columns are added.
"""

import csv
import gzip
import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd

from fuzzyweb.data.reading import load_table, read_table
from fuzzyweb.data.table import PAGE_LIMITS
from fuzzyweb.data.task import prepare
from fuzzyweb.errors import FuzzywebError

MEMORY_CAP = 3 * 2**30
SECONDS_CAP = 120
ROWS = PAGE_LIMITS.rows


def table(text: bool = False, **options: Any) -> bytes:
    """A million rows in just under 100 MB."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(0, 1000, (ROWS // 10, 9 if text else 13)).round(3))
    frame = frame.add_prefix("x")
    if text:
        frame["city"] = random.choice(["Zürich", "Paris, TX", "NA"], len(frame))
        frame["day"] = pd.date_range("2000", periods=len(frame), freq="h").date
        frame["note"] = [f"order {number}" for number in range(len(frame))]
    header, _, rows = frame.to_csv(index=False, **options).partition("\n")
    return f"{header}\n{rows * 10}".encode()


def with_strays() -> bytes:
    return table().rstrip().rpartition(b"\n")[0] + b"\n" + b",".join([b"oops", b"1"] * 6) + b",1\n"


def workbook(far_cell: str = "B2", padding: int = 0) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active[far_cell] = "a", 1
    book.save(file)
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open("padding.xml", "w") as member,
    ):
        for _ in range(padding):
            member.write(b" " * 2**20)
    return file.getvalue()


FILES: dict[str, Callable[[], bytes]] = {
    "numbers": table,
    "semicolons and decimal commas": lambda: table(sep=";", decimal=","),
    "spaces": lambda: table(sep=" "),
    "gzipped": lambda: gzip.compress(table(), 1),
    "Parquet": lambda: pd.read_csv(io.BytesIO(table())).to_parquet(),
    "every cell quoted": lambda: table(quoting=csv.QUOTE_ALL)[: 90 * 2**20].rpartition(b"\n")[0],
    "text, dates and ids": lambda: table(text=True),
    "stray words in the last row": with_strays,
    "50 million digits": lambda: (b"1,2," * 24 + b"3,4\n" + b"5,6," * 24 + b"7,9\n") * (ROWS // 2),
    "50 million letters": lambda: (b"a,b," * 24 + b"c,d\n" + b"e,f," * 24 + b"g,h\n") * (ROWS // 2),
    "past the size": lambda: b"1,2\n" * (26 * 2**20),
    "past the rows": lambda: b"a,b\n" + b"1,2\n" * (24 * 2**20),
    "past the columns": lambda: (b"1," * 600 + b"1\n") * 80_000,
    "one endless line": lambda: b"1," * (49 * 2**20),
    "endless empty rows": lambda: b"a,b\n1,2\n" + b"\n" * (99 * 2**20) + b"3,4\n",
    "one wide row far down": lambda: b"a,b\n" + b"1,2\n" * 900_000 + b"," * 16_000 + b"1\n",
    "gzip that unpacks to 600 MB": lambda: gzip.compress(b"1,2\n" * (150 * 2**20), 1),
    "a workbook with one far cell": lambda: workbook(far_cell="CQ1048576"),
    "a workbook that unpacks to 600 MB": lambda: workbook(padding=600),
}


def measure(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))
    start = time.process_time()
    try:
        found = load_table(path, limits=PAGE_LIMITS)
        outcome = f"{len(found.frame):,} rows, {found.frame.shape[1]} columns"
    except FuzzywebError as error:
        outcome = str(error)
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(time.process_time() - start, int(peak) // 1024, outcome)


def seconds_for(read: Callable[[io.BytesIO], object], content: bytes) -> float:
    """The least of three, since other work on the machine only ever adds time."""
    times = []
    for _ in range(3):
        start = time.process_time()
        read(io.BytesIO(content))
        times.append(time.process_time() - start)
    return min(times)


def growth(shapes: list[tuple[int, int]]) -> None:
    """From the file to a task. A ratio of 1 or less is time in step with the cells."""
    first = 0.0
    for shape in shapes:
        frame = pd.DataFrame(np.random.default_rng(0).uniform(0, 1000, shape).round(2))
        content = frame.add_prefix("x").to_csv(index=False).encode()
        seconds = seconds_for(lambda file: prepare(load_table(file)), content)
        first = first or seconds / frame.size
        ratio = f"{seconds / frame.size / first:.2f}× the first one's time a cell"
        print(f"{shape[0]:>9,} rows × {shape[1]:>5,} columns {seconds:5.2f} s  {ratio}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        plain, ours = (seconds_for(read, table()) for read in (pd.read_csv, read_table))
        print(f"pandas.read_csv takes {plain:.1f} s, and read_table {ours / plain:.1f}× that.")
        sheet = io.BytesIO()
        pd.read_csv(io.BytesIO(table(text=True)), nrows=30_000).to_excel(sheet, index=False)
        peer = partial(pd.read_excel, engine="openpyxl")
        theirs, ours = (seconds_for(read, sheet.getvalue()) for read in (peer, read_table))
        print(f"On an xlsx file, read_table takes {ours / theirs:.1f}× pandas.read_excel's time.")
        print("Each file below is read once, in a new process:")
        for name, make in FILES.items():
            size = path.write_bytes(make()) / 2**20
            command = [sys.executable, "-m", "benchmarks.reading", path]
            printed = subprocess.check_output(command, text=True)
            seconds, peak, outcome = printed.strip().split(" ", 2)
            timing = f"{float(seconds):5.1f} s {float(seconds) / plain:5.1f}×"
            print(f"{name:34} {size:4.0f} MB {timing} {peak:>5} MB peak  {outcome}", flush=True)
    growth([(rows, 10) for rows in (30_000, 100_000, 300_000)])
    growth([(100, columns) for columns in (300, 1000, 2000)])


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if len(sys.argv) > 1 else main()
