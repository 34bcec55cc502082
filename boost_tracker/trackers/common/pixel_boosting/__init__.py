"""What `adaptive_linear` and `ensemble` share: all but the way that the classifier learns."""
