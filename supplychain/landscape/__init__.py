"""The registry seen whole: who stands behind which sectors."""
