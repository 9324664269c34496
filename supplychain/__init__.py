"""Who runs what, since when: AI models, their lineage, deployments and releases."""
