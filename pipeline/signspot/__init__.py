"""Finds and reads text in photos."""
