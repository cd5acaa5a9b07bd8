"""The one write path, and the hints that tell readers of a write."""
