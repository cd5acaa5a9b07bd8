"""Notices agents that overspend, stall or go round in circles."""
