"""What people touch: the command line, the live pipeline and the window."""
