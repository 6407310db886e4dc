"""The farfifo command."""
