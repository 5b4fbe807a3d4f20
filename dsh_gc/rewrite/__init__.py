"""Making a new log from an old one, and comparing logs. `execute/` puts the result in place."""
