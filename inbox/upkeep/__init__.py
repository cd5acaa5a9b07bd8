"""Backing up, restoring, pruning and checking the database."""
