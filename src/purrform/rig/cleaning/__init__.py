"""Take other animals and stray weights out of a model, before it is fitted."""
