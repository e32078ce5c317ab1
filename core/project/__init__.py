"""The .fewcam file and its undo history."""
