"""Threads and I/O behind the window, free of Qt."""
