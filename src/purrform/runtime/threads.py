"""Threads: sharing work among the processors, and waiting on standard input in one."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

_MOST = 8  # threads


def cores() -> int:
    """How many this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def share_out(jobs: Iterable[Callable[[], None]], alone: bool = False) -> None:
    """Do some jobs. Other threads start on them while this one is still making more.

    Work that is too little to be worth a thread is done `alone`.
    """
    helpers = 0 if alone else min(cores(), _MOST) - 1
    if not helpers:
        for job in jobs:
            job()
        return
    # No thread outlives the call, so the process can still be forked.
    pool = ThreadPoolExecutor(helpers)
    try:
        for job, handed in reversed([(job, pool.submit(job)) for job in jobs]):
            (job if handed.cancel() else handed.result)()
    finally:
        pool.shutdown(cancel_futures=True)


def detach_stdin() -> BinaryIO:
    """Move standard input to a new descriptor, and put the null device on descriptor 0.

    On Windows, importing NumPy or SciPy hangs while another thread is reading descriptor 0.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), 0)
    return pipe
