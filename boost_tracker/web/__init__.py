"""The pages in a browser, for labelling and for a live camera, and their one server."""
