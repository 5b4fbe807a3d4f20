"""Plans about what earlier runs left: undoing it, and deleting it for good."""
