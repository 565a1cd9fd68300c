"""Work split into fixed blocks and run on threads.

Blocks never depend on the number of threads, and BLAS runs on one thread inside each, so a result is
the same to the last bit however many cores computed it. That lets a worker's share of the cores change
in the middle of a fit. Kernels are serial and release the GIL; numba's own thread pools are avoided
because, without OpenMP, they abort the process when two threads enter them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

import numba
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from loky import cpu_count
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

CORES: int = cpu_count()
_helpers = ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix="eigenlens")
_threads = CORES

kernel: Any = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
"""Compiles a hot loop. The disk cache misses edits to a callee in another file: keep callers beside it."""


def use_threads(count: int) -> None:
    """Set how many threads this process computes on from now."""
    global _threads
    _threads = max(1, min(count, CORES))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to the calling thread. Every entry into the numerics runs under this."""
    with _controller().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def library_threads() -> Iterator[None]:
    """Hand this process's share of the cores to a library that runs its own OpenMP threads."""
    with _controller_after_import().limit(limits=_threads, user_api="openmp"):
        yield


@cache
def _controller_after_import() -> ThreadpoolController:
    """A controller only knows the libraries that were loaded when it was made."""
    return ThreadpoolController()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def run_all(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Run tasks on the allowed threads, starting them in order, and return their results in order."""
    results: list[Any] = [None] * len(tasks)
    queue = enumerate(tasks)

    def drain() -> None:
        for position, task in queue:
            results[position] = task()

    helpers = [_helpers.submit(drain) for _ in range(min(_threads, len(tasks)) - 1)]
    try:
        drain()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into even slices of at most `size`."""
    pieces = -(-count // max(size, 1))
    return [slice(count * piece // pieces, count * (piece + 1) // pieces) for piece in range(pieces)]


def map_blocks(work: Callable[[slice], T], count: int, size: int) -> list[T]:
    return run_all([partial(work, block) for block in blocks(count, size)])


def stream_blocks(work: Callable[[slice], T], count: int, size: int) -> Iterator[T]:
    """Like `map_blocks`, but holds only a few results at a time."""
    tasks = [partial(work, block) for block in blocks(count, size)]
    wave = 2 * _threads
    for first in range(0, len(tasks), wave):
        yield from run_all(tasks[first : first + wave])
