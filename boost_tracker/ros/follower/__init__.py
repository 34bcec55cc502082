"""The `follower_node` executable."""
