"""Sprites from a 3D animal: its cycles, their two shared poses, and their pictures."""
