"""The table of a comparison for a paper: what it holds, its caption, and a module for each format."""
