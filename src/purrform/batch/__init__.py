"""Many outputs from one jobs file, made by local processes or by a Dask cluster."""
