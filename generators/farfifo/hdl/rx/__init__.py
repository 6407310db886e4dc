"""The receiving side, from the parser to the receive queue."""
