"""A live page is a list of parts. The first render and every update are made by the same code."""
