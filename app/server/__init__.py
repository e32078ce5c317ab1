"""The HTTP and WebSocket interface to a session, and its web page. It is free of Qt."""
