"""The command line: the only place that prints or exits. Commands import their verbs only when run."""
