"""Turning the bytes of a home into references. Nothing here knows about deletion."""
