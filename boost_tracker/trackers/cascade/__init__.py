"""Hu et al.: a cascade of cheap gates in front of an online boosted classifier."""
