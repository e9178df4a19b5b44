"""The output folder: poses, the sheet, atlases for engines, GIFs and a preview page."""
