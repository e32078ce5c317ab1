"""The pane that shows why fewcam answers as it does."""
