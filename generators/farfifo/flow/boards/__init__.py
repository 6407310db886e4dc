"""From a board's description to its constraints, its project and its bitstream."""
