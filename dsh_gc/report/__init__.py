"""Views of the same values: for a terminal, as JSON, as a page, as a graph file."""
