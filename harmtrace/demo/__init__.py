"""The fictional sample, and how it is played into a site."""
