"""The questions that a project can answer, one to a folder: `Embedding` in, `Result` out."""
