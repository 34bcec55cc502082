"""Where frames and labels come from: bags, videos, image folders, label files, a simulation."""
