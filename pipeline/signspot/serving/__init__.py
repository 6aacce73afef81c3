"""Runs the pipeline on NVIDIA Triton."""
