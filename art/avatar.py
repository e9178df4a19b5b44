"""Render the sheet with which the cat runs in races: `uv run python -m art.avatar`."""

import purrform
from purrform.sprites.writers.folder import sprite_files
from purrform.step_race.competitors import CAT_SHEET

if __name__ == "__main__":
    files, _ = sprite_files(purrform.make_sprites(character="cat", cell=(400, 320)))
    CAT_SHEET.write_bytes(files["sheet.png"])
