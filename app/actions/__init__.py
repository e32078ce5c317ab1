"""Making things happen when a class arrives. Sounds, speech and pictures are left to the window or the web page."""
