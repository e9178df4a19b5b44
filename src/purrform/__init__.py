"""Purrform: draw or walk a path, and a four-legged animal follows it."""
