"""The parts of `boost-tracker label`: the frames, the drafts, the file and the page's actions."""
