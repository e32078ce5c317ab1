"""Heads on named classes, with "none of these" and the insights. Tasks and the benchmark share it."""
