"""Howls, roars and other calls. The units are those of `choreography`."""

from purrform.actions.choreography import ActionKind

KINDS: dict[str, ActionKind] = {}
