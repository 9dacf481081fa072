"""Per-item results, from tables and from evaluation harnesses' logs."""
