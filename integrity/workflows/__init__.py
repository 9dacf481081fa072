"""The verbs. Each takes paths or data, returns a result, and neither prints nor exits."""
