"""`report`: results against a baseline, and drafts to file upstream."""
