"""Sheets for people to fill in: failures to categorise, or outputs to rate."""
