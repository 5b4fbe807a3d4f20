"""The door into DSH. `bundle/` is the plugin, and the rest answers it."""

from pathlib import Path

BUNDLE = Path(__file__).with_name("bundle")
