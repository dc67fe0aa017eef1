"""Edits valid objects at random, and compares what the API server and Driftgate refuse."""
