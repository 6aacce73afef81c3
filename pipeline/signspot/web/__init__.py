"""The web API and its page: `signspot web`."""
