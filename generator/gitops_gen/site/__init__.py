"""Reads and merges the input, keeping the line of every setting."""
