"""One file for each route to a model. `models/names.py` says which name takes which."""
