"""Any spotter's result files, as members of an ensemble: `signspot fuse`."""
