"""Run a function over many jobs: in threads, on this machine's cores or on a Ray cluster."""
