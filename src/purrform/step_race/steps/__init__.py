"""Step counts from CSV files, Apple Health and Fitbit."""
