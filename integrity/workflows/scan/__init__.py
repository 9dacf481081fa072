"""The scan: plan it, search each piece of the corpus, and merge the findings into an audit."""
