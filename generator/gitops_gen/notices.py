"""What a command should say beside its result, noticed in code that does not print. The command line prints them."""

_pending: dict[str, None] = {}  # an ordered set


def add(text: str) -> None:
    _pending[text] = None


def take() -> list[str]:
    """Each once, in the order in which they came."""
    texts = list(_pending)
    _pending.clear()
    return texts
