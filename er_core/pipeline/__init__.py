"""The table of stages, their functions, and the driver that runs them in memory."""
