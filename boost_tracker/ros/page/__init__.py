"""The `page_node` executable: the live page, on the tracker's and the follower's public topics."""
