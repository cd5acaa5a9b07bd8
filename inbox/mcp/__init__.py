"""Serves the agent tools over MCP."""
