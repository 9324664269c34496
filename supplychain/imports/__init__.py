"""Taking in bills of materials, model cards and inventories of deployments."""
