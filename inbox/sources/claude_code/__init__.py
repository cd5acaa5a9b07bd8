"""Claude Code, which has no server. We read its folder, and answer it through a plugin that we put there."""
