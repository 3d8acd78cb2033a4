"""The `sassert` command, which is a program inside the package."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "native/bin/sassert"


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(PROGRAM, ["sassert", *sys.argv[1:]])


if __name__ == "__main__":
    main()
