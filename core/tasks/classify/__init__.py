"""Features in, Prediction out."""
