"""From a wand's curve to a route: where the trunk is, and when."""
