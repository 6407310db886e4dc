"""Co-simulation and the cluster simulator."""
