"""From a route to steps: gaits, their schedule, footprints and the paths of the paws."""
