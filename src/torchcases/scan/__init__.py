"""`scan`: from source text to the calls in it, and from those to the cases that they may meet."""
