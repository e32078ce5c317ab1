"""Where are they, and how many? Boxes are found on the patch grid, and named again from their own crops."""
