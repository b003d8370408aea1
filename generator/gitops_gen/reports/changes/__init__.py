"""The reports of `diff` and `drift`: a module for each format, over the outline that they share."""
