"""Show an animal following a path that is still being made, in the units of `locomotion`."""
