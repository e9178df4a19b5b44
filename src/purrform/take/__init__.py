"""The document that a user edits, its timing, and its file."""
