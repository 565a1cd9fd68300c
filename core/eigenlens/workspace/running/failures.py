"""What a viewer is told about an error, and what the log keeps of it."""

import errno
import logging
import sqlite3
import traceback
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass

from eigenlens.errors import InputError

log = logging.getLogger("eigenlens")


@dataclass(frozen=True)
class Failure:
    message: str
    passing: bool = True
    """The same task might succeed if it were tried again."""


def explain(error: BaseException) -> Failure:
    """Never a traceback."""
    if isinstance(error, InputError):
        return Failure(str(error), passing=False)
    if isinstance(error, MemoryError | BrokenExecutor) or type(error).__name__ == "KilledWorker":
        return Failure(
            "The computation was stopped, most likely for lack of memory. "
            "Try again, or use fewer rows or columns."
        )
    no_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if no_space or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return Failure("The server's disk is full. Free some space, then try again.")
    # An error's own text may quote the data, so the log gets only its type and its place.
    remote = getattr(error.__cause__, "tb", "")
    places = [line for line in remote.splitlines() if line.startswith('  File "')] or traceback.format_tb(
        error.__traceback__
    )
    log.error("Traceback of an unexpected %s:\n%s", type(error).__name__, "\n".join(places))
    return Failure(
        "Something went wrong that should not have. Your data are safe; the server's log says where."
    )
