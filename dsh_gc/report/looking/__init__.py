"""Views of the commands that only look."""
