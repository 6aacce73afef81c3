"""Label and result files of other tools, for fusing and for training."""
