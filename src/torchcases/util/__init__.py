"""Files, text, HTTP, processes and the log. Nothing here knows of torch or of cases."""
