"""Noting the calls that someone's own program makes into torch, for `compare`."""
