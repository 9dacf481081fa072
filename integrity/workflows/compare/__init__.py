"""`compare`: join the scores, slice them, and answer each question in turn."""
