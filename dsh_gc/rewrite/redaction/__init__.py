"""Taking a secret out of a home. `home.py` has the order, and the rest one kind of place each."""
