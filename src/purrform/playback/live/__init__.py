"""Show an animal following a path that is still being made. Units are hip heights and beats."""
