"""The names and parameters that each release of torch has."""
