"""Scores results against labelled data. Needs no torch."""
