"""The only reader of pictures, videos and folders."""
