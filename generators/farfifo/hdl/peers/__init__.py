"""What both sides know of a peer: its slot and its addresses."""
