"""Each view is a few lines over a query or an action."""
