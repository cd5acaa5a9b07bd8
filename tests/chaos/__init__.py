"""Real trees work and ask while Sessionsite, OpenCode and the line between them break at random."""
