"""DSH's own session backend: a folder for each session, with a log of JSON lines."""
