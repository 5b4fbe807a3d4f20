"""A home, as one look at it finds it."""
