"""Find a skinned quadruped's anatomy from its shape, symmetry and skin weights."""

from purrform.rig.finding.finder import Found, find_map

__all__ = ["Found", "find_map"]
