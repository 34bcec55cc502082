"""The nodes: parameters, topics and diagnostics. Nothing outside this folder imports ROS."""
