"""The command line: one thin file for each command."""

from purrform.cli.app import main

__all__ = ["main"]
