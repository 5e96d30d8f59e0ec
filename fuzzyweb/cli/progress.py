"""What a terminal shows on stderr during a long step. It is wiped when the step ends."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_TICK_SECONDS = 0.5


@contextmanager
def progress_bar(label: str, hidden: bool = False) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done."""
    with _line(label + " {percentage:3.0f}% |{bar}| {elapsed}", hidden) as bar:

        def show(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield show


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """A running clock, for a step that cannot tell how much is left."""
    with _line(label + " {elapsed}"):
        yield


@contextmanager
def _line(shape: str, hidden: bool = False) -> Iterator[tqdm]:
    # tqdm draws nothing on a terminal that reports no size, as some in containers do.
    line = tqdm(
        total=100, bar_format=shape, ncols=50, nrows=20, leave=False, disable=hidden or None
    )
    ended = threading.Event()

    def tick() -> None:
        while not ended.wait(_TICK_SECONDS):
            line.refresh()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield line
    finally:
        ended.set()
        clock.join()
        line.close()
