"""A session's history, the review of its doubts, and the sorting of folders."""
