"""Offscreen pictures."""
