"""What trackers measure in pixels: integral images, Haar features, gradients, histograms."""
