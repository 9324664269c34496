#!/usr/bin/env python
"""The `harmtrace` command, under Django's usual name."""

from harmtrace.cli import main

if __name__ == "__main__":
    main()
