"""Rearing up on the hind legs. The units are those of `choreography`."""

from purrform.actions.choreography import ActionKind

KINDS: dict[str, ActionKind] = {}
