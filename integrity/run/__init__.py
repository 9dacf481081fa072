"""Maps a function over tasks in worker processes, with checkpoints. Knows nothing of matching."""
