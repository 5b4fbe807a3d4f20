"""Paths, units, errors and Windows calls. Nothing here knows DSH."""
