"""Reads outlined words."""
