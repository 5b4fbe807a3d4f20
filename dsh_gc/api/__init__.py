"""The order of the steps, one module for each job. Views reach the rest only through here."""
