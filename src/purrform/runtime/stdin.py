"""Standard input, for a child process that waits on it in a thread."""

import os
from typing import BinaryIO


def detach_stdin() -> BinaryIO:
    """Move standard input to a new descriptor, and put the null device on descriptor 0.

    On Windows, importing NumPy or SciPy hangs while another thread is reading descriptor 0.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), 0)
    return pipe
