"""Turns several members' overlapping answers into one."""
