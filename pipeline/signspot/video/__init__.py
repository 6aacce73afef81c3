"""Reads a video: chooses frames, follows words from one to the next, and reports each sign once."""
