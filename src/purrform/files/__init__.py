"""Users' files: writing them without loss, and reading their text and tables."""
