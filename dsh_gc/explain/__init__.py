"""Questions that change nothing: what is broken, what holds a file, where the space is."""
