"""Showing and drawing boxes, in a project that detects."""
