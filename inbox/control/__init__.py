"""What a person does to a session: start, write to, stop, resume or archive it."""
