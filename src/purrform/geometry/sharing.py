"""Share work that releases the interpreter's lock among the processor's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

_MOST = 8  # threads


def cores() -> int:
    """How many this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def in_shares(work: Callable[[slice], None], count: int, least: int) -> None:
    """Work on all of `count` items, giving each thread a slice of at `least` so many."""
    threads = min(count // least, cores(), _MOST) if count >= 2 * least else 1
    if threads == 1:
        work(slice(0, count))
        return
    edges = [count * share // threads for share in range(threads + 1)]
    own, *others = (slice(start, stop) for start, stop in pairwise(edges))
    # No thread outlives the call, so the process can still be forked.
    with ThreadPoolExecutor(threads - 1) as pool:
        started = [pool.submit(work, share) for share in others]
        work(own)
        for each in started:
            each.result()
