"""Saved results: reading them back, resuming and searching."""
