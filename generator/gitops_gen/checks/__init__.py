"""From objects to findings."""
