"""Long work that a session does beside its commands."""
