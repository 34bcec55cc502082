"""`python -m boost_tracker` is the `boost-tracker` command."""

import sys

from boost_tracker.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
