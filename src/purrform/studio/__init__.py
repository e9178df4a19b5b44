"""The studio's server: one shared take, edited and posed for the pages that show it."""
