"""What waits on a person, and how a decision takes effect."""
