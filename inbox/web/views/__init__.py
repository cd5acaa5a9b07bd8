"""One file for each feature. A view reads a form, calls a query or an action, and answers."""
