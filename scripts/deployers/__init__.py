"""Installs and upgrades as the deployers do, to hold Driftgate's plans against the cluster."""
