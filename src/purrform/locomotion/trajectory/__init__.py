"""Trajectory planning: from a wand's curve to the root motion, which is called the route."""
