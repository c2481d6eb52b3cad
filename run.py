"""Run the `shepherdabm` command. With no arguments it opens the page."""

import sys

from shepherdabm.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["app"]))
