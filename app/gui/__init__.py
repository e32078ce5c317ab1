"""Qt widgets. They show state and send commands."""
