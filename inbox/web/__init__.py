"""The door for people: pages, and the socket that keeps them live."""
