"""Run jobs on this machine."""

from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from purrform.batch.inputs import Inputs
from purrform.batch.jobs import Failed, Job, Outcome
from purrform.batch.workshop import Workshop
from purrform.errors import PurrformError
from purrform.geometry.sharing import cores


def run_locally(
    jobs: Iterable[Job], inputs: Inputs, processes: int | None
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each sealed job with its outcome, as it finishes. Closing this stops the rest."""
    processes = processes or cores()
    running: dict[Future[Outcome], Job] = {}

    def until(most: int) -> Generator[tuple[Job, Outcome], None, None]:
        while len(running) > most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    with ThreadPoolExecutor(processes) as threads:
        workshop = Workshop()
        try:
            for job in jobs:
                try:
                    for key in workshop.lacks(job):
                        workshop.keep(key, inputs.content(key))
                except (PurrformError, OSError) as error:
                    yield job, Failed(str(error))
                    continue
                running[threads.submit(workshop.make, job)] = job
                yield from until(2 * processes)
            yield from until(0)
        finally:
            workshop.close()
