"""The `boost-tracker` command. It needs no ROS install."""
