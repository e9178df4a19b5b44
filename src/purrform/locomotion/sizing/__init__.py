"""What is worked out once for each animal: its build, spine database, key poses and ranges."""
