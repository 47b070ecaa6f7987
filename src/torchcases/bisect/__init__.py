"""`bisect`: the release or the night in which a script changed."""
