"""What the guard of one of the plugin's transfers does once its DSH has gone."""

from dsh_gc.execute.transfers import discard_transfer

__all__ = ["discard_transfer"]
