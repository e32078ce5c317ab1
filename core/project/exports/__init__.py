"""A project's pictures, as folders that other tools and `teach` read."""
