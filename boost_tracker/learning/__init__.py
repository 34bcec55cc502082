"""Weak learners and boosting. Nothing here knows of images."""
