"""What a run is to do, as pure functions from a mark to a frozen plan."""
