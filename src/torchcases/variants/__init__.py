"""Cases that are tried on every API of the catalogue. See docs/variants.md."""
