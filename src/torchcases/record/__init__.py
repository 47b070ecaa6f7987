"""`record`: from runs on real builds to timelines."""
