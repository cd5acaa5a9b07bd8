"""Runs the site on Daphne."""
