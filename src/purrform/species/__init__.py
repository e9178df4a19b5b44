"""What differs between kinds of animal, as data: one file in `data/` for each."""
