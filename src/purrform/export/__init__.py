"""Writers for every output format."""
