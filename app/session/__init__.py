"""One open project with its source, model and outputs, running: the threads, commands and state, free of Qt."""
