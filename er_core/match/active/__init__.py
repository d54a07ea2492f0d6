"""Active learning, whatever the matcher: samplers, labellers and rounds."""
