"""Helpers that several components use, and the steps that `assembly` applies to all of them. Not a component."""
