"""What makes the endpoint an ordinary Ethernet and IPv4 host."""
