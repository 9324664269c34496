"""Handing incidents up to a model's provider, and carrying its fixes back down."""
