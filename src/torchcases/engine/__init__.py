"""Running scripts and variants on builds, and judging them."""
