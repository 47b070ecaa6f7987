"""Comparing what a script prints on two builds, for `sweep --output` and `bisect --output`."""
