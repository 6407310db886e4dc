"""What a board needs around the test node: start-up sequences, its address and its LEDs."""
