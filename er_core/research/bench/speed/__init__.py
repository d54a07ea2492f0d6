"""`er bench speed`: whole processes, timed one after another on this machine. Each part returns rows of one table."""
