"""Agents that ask, answer, write to and start each other."""
