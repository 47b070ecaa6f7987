"""`diff`: what changes between two releases."""
