"""Comaniciu, Ramesh and Meer: mean shift on a kernel-weighted colour histogram."""
