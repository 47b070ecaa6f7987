"""`new` and `init`: the first files of a case or a suite."""
