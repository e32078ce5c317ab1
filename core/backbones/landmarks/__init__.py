"""The models `hands` and `body`: finding landmarks, and describing their shape."""
