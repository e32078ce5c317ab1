"""Is this part faulty? It is found, turned level, and compared patch by patch with the good ones."""
