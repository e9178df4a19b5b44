"""Takes on disk: opening, saving, autosave and export. docs/studio-files.md describes them."""
