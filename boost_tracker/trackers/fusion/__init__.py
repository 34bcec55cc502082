"""The default tracker: shape and colour learners, a slow memory, and a whole-frame search."""
