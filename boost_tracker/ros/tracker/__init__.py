"""The `tracker_node` executable."""
