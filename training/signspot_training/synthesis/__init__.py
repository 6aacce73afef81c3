"""Rendered text: words for the recognizers, signs and pages for the detector."""
