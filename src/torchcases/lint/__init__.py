"""`lint`: what would make cases untrustworthy, found without running them."""
