"""Pixels: frames, crops, ROS encodings, depth and drawing."""
