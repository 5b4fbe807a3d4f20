"""What DeepSeek Harness writes to disk. Nothing here decides what is garbage."""
