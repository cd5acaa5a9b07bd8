"""Every change that a person or an agent asks for, with its rules."""
