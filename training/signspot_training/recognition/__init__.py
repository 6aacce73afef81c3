"""Training of the recognizers."""
