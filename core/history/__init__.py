"""The kept events of a project, their totals, and the doubtful pictures that wait for a label."""
