"""A peer in software."""
