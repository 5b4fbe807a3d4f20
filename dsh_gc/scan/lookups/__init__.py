"""Reading files again, for a question that a mark does not answer."""
