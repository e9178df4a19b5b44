"""From a curve to steps, and from steps to poses."""
