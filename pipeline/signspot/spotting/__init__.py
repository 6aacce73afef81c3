"""The steps from pictures to pages, and what judges their words."""
