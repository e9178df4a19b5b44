"""The one error that callers are expected to catch."""


class PurrformError(Exception):
    """Bad input or a missing facility. The message names the place, the cause and the remedy."""
