"""The take's animal: describing it, bringing another, and correcting what was found in it."""
