"""Real Claude Code, in a terminal or headless, against the scripted model."""
