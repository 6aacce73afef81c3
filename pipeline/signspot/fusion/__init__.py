"""Turns several members' overlapping answers into one."""

from signspot.fusion.words import RULES, fuse_words

__all__ = ["RULES", "fuse_words"]
