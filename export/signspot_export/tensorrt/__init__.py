"""Builds the model repository for GPUs."""
