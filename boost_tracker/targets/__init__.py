"""Named targets over one stream of frames: their states, events, storage and messages."""
