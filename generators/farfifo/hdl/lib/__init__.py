"""Parts that know nothing of the protocol."""
