"""The values that the other layers pass on. Nothing here reads or writes anything."""
