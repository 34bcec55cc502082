"""ROS 1 and ROS 2 bags and MCAP files, read and written with no ROS install."""
