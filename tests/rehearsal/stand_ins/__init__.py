"""A package, so that its API server stops when its tests are over."""
