"""Recognising movements of hands or of a body, from a few takes."""
