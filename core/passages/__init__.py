"""One answer for each object that passes a fixed camera, or is put down before it."""
