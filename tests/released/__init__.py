"""Databases that version 0.1.0 made and filled. `make.py` says how they came about."""
