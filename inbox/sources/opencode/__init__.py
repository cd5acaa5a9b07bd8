"""OpenCode. `v1` and `v2` have the same files, and the rest is what they share."""
