"""Real OpenCode, real Sessionsite and a real browser, all on loopback with throw-away homes."""
