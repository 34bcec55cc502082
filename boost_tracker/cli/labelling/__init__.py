"""The parts of `boost-tracker label`: stored frames, drafts, and the page that corrects them."""
