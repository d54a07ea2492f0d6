"""What MLflow is told about a run, and the servers that we start."""
