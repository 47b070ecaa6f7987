"""`compare`: whether someone's own program is the same on two builds, and where it differs."""
