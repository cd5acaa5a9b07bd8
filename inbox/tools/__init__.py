"""The door for agents: `catalog` holds the tools, and `mcp` serves them."""
