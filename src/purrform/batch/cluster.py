"""Run jobs on a Dask cluster that shares no disk with this machine.

A job goes out without its inputs. A worker that lacks some says so, is sent them, and gets the job
again. So a file goes only where it is needed, and only once, even to a worker that joins late.
Scattered data would not do: it is lost with its worker, and Dask drops and refetches spare copies.
"""

import queue
import secrets
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice

from distributed import Client, Future, KilledWorker, get_worker

from purrform.batch.inputs import InputStore
from purrform.batch.jobs import Failed, Job, Outcome
from purrform.batch.pool import Pool
from purrform.errors import PurrformError

_PATIENCE = 600.0  # idle seconds, after which a batch's client is taken to have been killed

_lock = threading.Lock()

_GLANCE = 1.0  # seconds between counts of the workers
_SENDS = 3  # tries at sending one job's inputs, in case workers die as they receive them


@dataclass(frozen=True)
class Lacking:
    """The answer of a worker that has not yet been sent some of a job's inputs."""

    worker: str
    pool: str  # tells a restarted worker from the last one at its address
    keys: list[str]


@dataclass
class _Lease:
    pool: Pool
    jobs: int = 0
    timers: list[threading.Timer] = field(default_factory=list)

    def hold(self) -> None:
        while self.timers:
            self.timers.pop().cancel()


_leases: dict[tuple[str, str], _Lease] = {}  # by batch and worker; workers can share a process


def run_on_cluster(
    jobs: Iterable[Job], inputs: InputStore, address: str, report: Callable[[str], None]
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each sealed job with its outcome, as it finishes. Closing this stops the rest."""
    try:
        client = Client(address, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise PurrformError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give the address that "
            "`dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from error
    dispatcher = _Dispatcher(client, inputs, report)
    try:
        dispatcher.check_installs()
        yield from dispatcher.run(iter(jobs))
    except Exception as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise PurrformError(
            f"Lost the scheduler at {address}. What was finished is kept: run the batch again "
            "to resume."
        ) from error
    finally:
        dispatcher.close()


def keep(batch: str, worker: str, key: str, content: bytes) -> None:
    if lease := _leases.get((batch, worker)):
        lease.pool.keep(key, content)


class _Dispatcher:
    def __init__(self, client: Client, inputs: InputStore, report: Callable[[str], None]) -> None:
        self._client, self._inputs, self._report = client, inputs, report
        self._batch, self._release = secrets.token_hex(8), version("purrform")
        self._running: dict[Future[Outcome | Lacking], Job] = {}
        self._answered: queue.SimpleQueue[Future[Outcome | Lacking]] = queue.SimpleQueue()
        self._sent: set[tuple[str, str]] = set()  # a pool's name, and a key that it has
        self._mishaps: dict[str, int] = {}  # failed sends, by output
        self._threads: int | None = None
        self._next_count = 0.0

    def check_installs(self) -> None:
        """Refuse a cluster that lacks this Purrform. Dask's own error would say little."""
        found = self._client.run(version, "purrform", on_error="return")
        try:
            found["the scheduler"] = self._client.run_on_scheduler(version, "purrform")
        except ImportError as error:
            found["the scheduler"] = error
        for place, release in found.items():
            if release != self._release and not isinstance(release, OSError):
                has = f"Purrform {release}" if isinstance(release, str) else "no Purrform"
                raise PurrformError(f"There is {has} on {place}. Install {self._release} there.")

    def run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Outcome]]:
        while True:
            # Outputs wait in their workers' memory, so only a few jobs are out at a time.
            for job in islice(jobs, max(0, 3 * self._count_threads() + 4 - len(self._running))):
                self._submit(job)
            if not self._running:
                return
            try:
                future = self._answered.get(timeout=_GLANCE)
            except queue.Empty:
                continue
            job = self._running.pop(future)
            if outcome := self._outcome(job, future):
                yield job, outcome

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError, CancelledError):
                self._client.cancel(list(self._running))
                self._client.run(_finish, self._batch, on_error="ignore")
        with suppress(OSError):
            self._client.close(timeout=5)

    def _count_threads(self) -> int:
        if time.monotonic() >= self._next_count:
            before, self._threads = self._threads, sum(self._client.nthreads().values())
            self._next_count = time.monotonic() + _GLANCE
            if not self._threads and before != 0:
                self._report("The cluster has no workers. Waiting for one.")
        return self._threads or 0

    def _submit(self, job: Job, worker: str | None = None) -> None:
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        future = self._client.submit(_attempt, self._batch, self._release, job, pure=False, **place)
        self._running[future] = job
        future.add_done_callback(self._answered.put)

    def _outcome(self, job: Job, future: "Future[Outcome | Lacking]") -> Outcome | None:
        """A finished future's outcome, or None if the job has been sent out again."""
        try:
            answer = future.result()
        except KilledWorker:
            return Failed("Each worker that took it died. Their logs may say why.")
        except Exception as error:
            if future.status != "error":
                raise
            return Failed(f"Its worker raised {type(error).__name__}: {error}")
        if not isinstance(answer, Lacking):
            return answer
        try:
            self._send(answer)
        except PurrformError as error:
            return Failed(str(error))
        except OSError as error:
            self._mishaps[job.output] = self._mishaps.get(job.output, 0) + 1
            if self._mishaps[job.output] >= _SENDS:
                return Failed(f"Its inputs could not be put on {answer.worker}: {error}")
        self._submit(job, answer.worker)
        return None

    def _send(self, lacking: Lacking) -> None:
        for key in lacking.keys:
            if (lacking.pool, key) not in self._sent:
                parcel = self._batch, lacking.worker, key, self._inputs.content(key)
                self._client.run(keep, *parcel, workers=[lacking.worker])
                self._sent.add((lacking.pool, key))


def _finish(batch: str, worker: str | None = None) -> None:
    with _lock:
        names = [name for name in _leases if name[0] == batch and worker in (None, name[1])]
        for lease in map(_leases.pop, names):
            lease.hold()
            lease.pool.close()


def _attempt(batch: str, release: str, job: Job) -> Outcome | Lacking:
    worker = get_worker()
    if (own := version("purrform")) != release:
        return Failed(f"The worker {worker.address} has Purrform {own}. Install {release} on it.")
    name = batch, worker.address
    with _lock:
        if name not in _leases:
            _leases[name] = _Lease(Pool(worker.local_directory))
        lease = _leases[name]
        lease.hold()
        lease.jobs += 1
    try:
        if keys := lease.pool.lacks(job):
            return Lacking(worker.address, lease.pool.folder.name, keys)
        return lease.pool.make(job)
    finally:
        with _lock:
            lease.jobs -= 1
            if not lease.jobs and name in _leases:
                lease.timers.append(timer := threading.Timer(_PATIENCE, _finish, name))
                timer.daemon = True
                timer.start()
