"""What a run selects, and what it prints and writes."""
