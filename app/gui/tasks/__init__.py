"""What the window says and draws for each task."""
