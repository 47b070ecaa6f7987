"""`sweep`: what a plain script does on each build."""
