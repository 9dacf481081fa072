"""The check `contamination`. `exposure.py` runs it, from dates, audits, probes, and controls for closed data."""
