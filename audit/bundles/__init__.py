"""Evidence to take away: bundles for auditors, and a proof for each reporter."""
