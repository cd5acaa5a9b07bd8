"""What people use: the pages, and the socket that keeps them live."""
