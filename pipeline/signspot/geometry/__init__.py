"""Contours, polygons, and cutting words out of pictures."""
