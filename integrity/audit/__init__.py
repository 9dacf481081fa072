"""The audit folder: measurements on disk, and the verdicts that follow from them. See docs/audit.md."""
