"""Where the loop broke. Computed on each view, so a break that was mended stays findable."""
