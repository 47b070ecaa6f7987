"""`explain`: from a pasted error to the cases and hints that explain it."""
