"""What runs on a GPU, in PyTorch. Given the device "cpu", the same code runs on CPU tensors."""
