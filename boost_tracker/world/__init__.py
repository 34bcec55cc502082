"""Where targets are in space: the camera model, transforms, range from depth and its filter."""
