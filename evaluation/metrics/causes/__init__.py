"""The metric `causes`: why each failure happened."""
