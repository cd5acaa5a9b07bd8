"""OpenCode 2.x: `source` calls it, `objects` reads what it returns, and `stream` reads its events."""
