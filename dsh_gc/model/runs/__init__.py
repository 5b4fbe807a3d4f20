"""What a run is to do, what it has done, and what it left in the trash."""
