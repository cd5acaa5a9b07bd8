"""Our session page beside OpenCode's own: `uv run python -m tests.side_by_side FOLDER`."""
