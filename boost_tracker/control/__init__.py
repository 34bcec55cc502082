"""Control laws that drive a base or a gimbal after a target. They know nothing of ROS."""
