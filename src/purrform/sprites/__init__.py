"""Four cycles from twelve poses: their algebra, their sources, sprite sheets and the clock."""
