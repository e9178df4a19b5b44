"""`python -m purrform`, for when the `purrform` script is not on PATH."""

from purrform.cli import main

main()
