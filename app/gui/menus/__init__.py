"""The menu bar, a menu or two to a file. Everything that the window can do is in it."""
