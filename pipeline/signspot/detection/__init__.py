"""Finds the outlines of words."""
