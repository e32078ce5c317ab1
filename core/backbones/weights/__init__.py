"""Getting weights onto this computer: downloads, local files, conversion and the cache."""
