"""Taking a corpus through the engine: on threads or on Dask, to a stream of rows or to parts."""
