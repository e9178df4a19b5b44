"""What a Dask worker runs. It keeps a workshop for each batch."""

import threading
from dataclasses import dataclass, field
from importlib.metadata import version

from distributed import get_worker

from purrform.batch.jobs import Failed, Job, Outcome
from purrform.batch.workshop import Workshop

_PATIENCE = 600.0  # idle seconds, after which a batch's client is taken to have been killed


@dataclass(frozen=True)
class Lacking:
    """The answer of a worker that has not yet been sent some of a job's inputs."""

    worker: str
    workshop: str  # tells a restarted worker from the last one at its address
    keys: list[str]


@dataclass
class _Lease:
    workshop: Workshop
    jobs: int = 0
    timers: list[threading.Timer] = field(default_factory=list)

    def hold(self) -> None:
        while self.timers:
            self.timers.pop().cancel()


_leases: dict[tuple[str, str], _Lease] = {}  # by batch and worker; workers can share a process
_lock = threading.Lock()


def attempt(batch: str, release: str, job: Job) -> Outcome | Lacking:
    worker = get_worker()
    if (own := version("purrform")) != release:
        return Failed(f"The worker {worker.address} has Purrform {own}. Install {release} on it.")
    name = batch, worker.address
    with _lock:
        if name not in _leases:
            _leases[name] = _Lease(Workshop(worker.local_directory))
        lease = _leases[name]
        lease.hold()
        lease.jobs += 1
    try:
        if keys := lease.workshop.lacks(job):
            return Lacking(worker.address, lease.workshop.folder.name, keys)
        return lease.workshop.make(job)
    finally:
        with _lock:
            lease.jobs -= 1
            if not lease.jobs and name in _leases:
                lease.timers.append(timer := threading.Timer(_PATIENCE, finish, name))
                timer.daemon = True
                timer.start()


def keep(batch: str, worker: str, key: str, content: bytes) -> None:
    if lease := _leases.get((batch, worker)):
        lease.workshop.keep(key, content)


def finish(batch: str, worker: str | None = None) -> None:
    with _lock:
        names = [name for name in _leases if name[0] == batch and worker in (None, name[1])]
        for lease in map(_leases.pop, names):
            lease.hold()
            lease.workshop.close()
