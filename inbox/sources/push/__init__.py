"""Agents that report to us over HTTP, and fetch what is meant for them."""
