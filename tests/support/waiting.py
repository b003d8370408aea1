"""For what another thread or process brings about."""

import time


def eventually(look, seconds=30):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return found
