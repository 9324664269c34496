"""Legal clocks."""
