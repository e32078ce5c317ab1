"""One file for each part of the interface. Each has `add_routes`."""
