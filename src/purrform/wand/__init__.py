"""Recordings of the wand, and the files they come from."""
