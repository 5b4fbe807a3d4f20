"""Taking steps, and reverting them. Nothing here knows which command it serves.

`run.py` has the order of a run, `forwards.py` the loop that takes steps, and `backwards.py` the
one walk by which a run is undone, rolled back or recovered.
"""
