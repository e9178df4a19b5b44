"""The clock that tests a set of poses: they stand at the hours, and play through a day."""
