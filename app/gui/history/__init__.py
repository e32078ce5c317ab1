"""The history, the review and the sorting of folders, in the window."""
