"""What auditors publish, with the reply of the organisation beside it."""
