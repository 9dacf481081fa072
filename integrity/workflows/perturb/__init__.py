"""`perturb`: twins of a benchmark's items that no model has seen, and whose answers stay right."""
