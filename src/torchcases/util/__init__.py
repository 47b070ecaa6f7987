"""Files, text, HTTP and the log. Nothing here knows of torch or of cases."""
