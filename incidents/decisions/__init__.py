"""Keeping people's decisions true: whom they speak for, and how they are carried and corrected."""
