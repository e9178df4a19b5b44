"""Jumps: where they start and end, and how the body flies between."""
