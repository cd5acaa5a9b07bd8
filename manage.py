#!/usr/bin/env python
from sessionsite.command import main

if __name__ == "__main__":
    main()
