"""`list` and `show`: cases and variants in words."""
