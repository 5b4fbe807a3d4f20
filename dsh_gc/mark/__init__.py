"""What is live and what is garbage, as pure functions of a survey."""
