"""Kubernetes as data: YAML as it reads it, quantities, object identity, selectors."""
