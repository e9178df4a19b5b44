"""The Sprites view: poses for the live clock, drawings dropped on it, and its downloads."""
