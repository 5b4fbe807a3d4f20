"""What DSH records about sessions outside their logs."""
