"""Writers for every output format, and the calls that go from input files to an output."""
