"""Syncs a site under a real Argo CD, as its people would: they push, follow bootstrap, and look."""
