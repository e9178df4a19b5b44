"""The program of a pool's process: it reads jobs from standard input, and answers each."""

import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from purrform.batch.jobs import Failed, Job, Made, Outcome
from purrform.errors import PurrformError
from purrform.runtime.threads import detach_stdin


def serve(inputs: Path, scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the pool's owner
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for an answer
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(detach_stdin(), jobs, scratch), daemon=True).start()
    while True:
        outcome = _outcome(jobs.get(), inputs, scratch)
        with suppress(OSError):  # the owner is gone, and the listener needs time to clear up
            pickle.dump(outcome, answers)
            answers.flush()


def _listen(orders: BinaryIO, jobs: queue.SimpleQueue[Job], scratch: Path) -> None:
    """Ends the process, even in the middle of a job, if its owner has been killed."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(orders))
    folder = scratch.parent
    with suppress(OSError):  # so that a job still under way can add nothing to it
        folder = folder.rename(f"{folder}-ended")
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _outcome(job: Job, inputs: Path, scratch: Path) -> Outcome:
    def plain(message: str) -> str:
        for key in job.inputs:
            message = message.replace(str(inputs / key), Path(key).name)
        return message.replace(str(output), job.output)

    output = scratch / f"output{Path(job.output).suffix}"
    try:
        from purrform.batch.make import make

        notes = make(job, inputs, output)
        return Made(output.read_bytes(), tuple(map(plain, notes)))
    except PurrformError as error:
        return Failed(plain(str(error)))
    except Exception as error:
        return Failed(plain(f"Unexpected {type(error).__name__}: {error}"))
    finally:
        output.unlink(missing_ok=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]))
