"""The `hands` model: finding hands, and describing their shape."""
