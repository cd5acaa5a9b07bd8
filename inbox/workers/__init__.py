"""Tasks that run beside the site for as long as it serves."""
