"""Many genes on one species tree: on this computer's cores, or on a Dask cluster."""
