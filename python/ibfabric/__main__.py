"""The `ibfabric` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command with this process's arguments, and return its exit status."""
    # The command handles Ctrl-C, and Python's handler would add a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
