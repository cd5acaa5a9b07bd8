"""People, and the credentials of people and agents."""
