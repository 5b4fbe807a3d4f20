"""Questions that change nothing: what is broken, what keeps a file, where the space is."""
