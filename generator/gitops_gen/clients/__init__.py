"""One doorway each to the programs and servers that we call."""
