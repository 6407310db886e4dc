"""The sending side, from the send queue to the framer."""
