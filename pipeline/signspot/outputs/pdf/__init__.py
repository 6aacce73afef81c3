"""Searchable PDF: each picture, with invisible text over its words."""
