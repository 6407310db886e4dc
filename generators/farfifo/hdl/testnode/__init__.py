"""The blocks that make an endpoint a test node."""
