"""Write a file so that a reader finds the old one or the whole new one, whenever writing stops."""

import errno
import os
import secrets
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

_WRITE_BITS = 0o222
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.EFBIG: "it would be larger than a file may be here",
    errno.EROFS: "the disk is read-only",
    errno.ENOENT: "no file can be made in its folder",
    errno.ELOOP: "it is a link that leads back to itself",
}


def write_atomically(path: str | PathLike[str], content: str | bytes | Iterable[str]) -> None:
    """An OSError names `path`, and not the draft."""
    with _opened(Path(path), keep=True) as file:
        for block in [content] if isinstance(content, str | bytes) else content:
            file.write(block.encode() if isinstance(block, str) else block)


def require_writable(path: Path) -> None:
    """Tries all but the last step. A pipe is left alone, since opening it waits for a reader."""
    if not _is_device(path):
        with _opened(path, keep=False):
            pass


def cause_of(error: OSError) -> str:
    said = error.strerror or str(error)
    return _CAUSES.get(error.errno or 0, said[:1].lower() + said[1:])


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _opened(path: Path, keep: bool) -> Iterator[BinaryIO]:
    try:
        if _is_device(path):  # it is not ours to replace
            with open(path, "wb") as file:
                yield file
            return
        final = Path(os.path.realpath(path))
        mode = final.stat().st_mode if os.path.lexists(final) else None
        # Renaming asks only the folder's leave, and root has everyone's.
        if mode is not None and not (mode & _WRITE_BITS and os.access(final, os.W_OK)):
            raise OSError(errno.EACCES, "The file is read-only")
        with _draft_beside(final) as draft:
            with open(draft, "xb") as file:
                if mode is not None:
                    draft.chmod(mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if keep:
                draft.replace(final)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def _draft_beside(final: Path) -> Iterator[Path]:
    """A name that is cleared away, even by a signal that would end the process on the spot."""
    draft = final.with_name(f".{secrets.token_hex(8)}.tmp")

    def end(number: int, _: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    may_handle = threading.current_thread() is threading.main_thread()
    unhandled = [n for n in _ENDINGS if may_handle and signal.getsignal(n) is signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, end)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
