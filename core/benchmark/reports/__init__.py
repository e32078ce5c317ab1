"""Results as text, CSV and a web page."""
