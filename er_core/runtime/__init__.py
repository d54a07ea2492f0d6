"""How work runs and is stored: compiled kernels, threads, Dask, files and the terminal."""
