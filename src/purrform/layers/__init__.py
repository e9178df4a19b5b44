"""Acting: clips of wand movement, and the tools that turn them into offsets on a pose."""
