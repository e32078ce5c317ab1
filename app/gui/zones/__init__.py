"""Drawing, choosing and naming zones on the preview."""
