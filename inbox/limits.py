"""Every stated limit. docs/reliability.md explains them to users."""

BODY_BYTES = 8 * 2**20
EVENT_BYTES = 64 * 2**20
TREE_DEPTH = 50
STORED_OUTPUT = 16_000
STORED_TEXT = 200_000
PERSON_TEXT = 100_000
LIST_ITEMS = 1000
