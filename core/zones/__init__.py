"""An answer for each zone of a picture, and one result for them all."""
