"""`fusion` with a small pretrained network."""
