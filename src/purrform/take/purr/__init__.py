"""Takes as .purr files."""
