"""The answers to questions about a home."""
