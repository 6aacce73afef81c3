"""Makes trained networks cheaper: fewer channels, or factored convolutions."""
