"""Merges the results of whole spotters."""
