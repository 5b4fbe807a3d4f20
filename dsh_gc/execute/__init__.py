"""Carrying out plans: the only code that changes a home. Nothing here decides anything."""
