"""Simulated agents, for `sessionsite demo`."""
