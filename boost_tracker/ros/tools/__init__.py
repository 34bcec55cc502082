"""Programs for trying the nodes out: replay, a simulated camera and the demo."""
