"""What is measured once for each animal: its proportions, limits and fitted gaits."""
