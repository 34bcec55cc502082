"""The demo: the simulated camera, the tracker and the follower in a closed loop."""
