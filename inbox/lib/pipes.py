"""Named pipes, used as doorbells between processes."""

import os
from pathlib import Path


def ring(pipe: Path, line: str = "") -> bool:
    """Returns whether a process has the pipe open for reading. With no line, it only finds that out."""
    if not pipe.is_fifo():
        return False
    try:
        descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(descriptor, f"{line}\n".encode() if line else b"")
        finally:
            os.close(descriptor)
    except OSError:
        return False
    return True
