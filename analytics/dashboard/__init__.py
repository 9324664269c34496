"""Each viewer's figures at a glance."""
