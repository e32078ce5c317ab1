"""Splits, episodes, protocols and reports."""
