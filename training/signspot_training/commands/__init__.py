"""The commands that train, label and convert."""
