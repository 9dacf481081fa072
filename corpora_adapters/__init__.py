"""Files and URLs in, batches of text out. Internal to eval-integrity, and ignorant of benchmarks."""
