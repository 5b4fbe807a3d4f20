"""From the bytes of one file, however it is packed, to its findings."""
