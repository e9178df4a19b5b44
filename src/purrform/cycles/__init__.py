"""Four cycles from twelve poses: their algebra, their sources, sprite sheets, clock and race."""
