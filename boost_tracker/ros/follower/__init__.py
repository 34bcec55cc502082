"""The nodes that move a robot after the target: `follower_node`, `nav2_relay` and `gimbal_node`."""
