"""DSH's configuration, and the places that it sets."""
