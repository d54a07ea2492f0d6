"""MLflow: logging runs, the model registry, pruning, and its pages."""
