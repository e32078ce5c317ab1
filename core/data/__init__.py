"""The only reader of archives and data sets: a path in, labelled pictures out."""
