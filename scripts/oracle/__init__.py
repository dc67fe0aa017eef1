"""Asks a real API server and kubectl, to hold Driftgate against their answers."""
