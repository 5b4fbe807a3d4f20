"""Views of previews, and of what a run did."""
