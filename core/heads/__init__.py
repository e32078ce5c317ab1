"""Few-shot classifiers on arrays, one to a file."""
