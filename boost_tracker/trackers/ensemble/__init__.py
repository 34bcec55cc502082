"""Avidan: a pixel classifier whose weak learners are replaced as the scene changes."""
