"""Where answers go besides the screen."""
