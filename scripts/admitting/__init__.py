"""Generates CRDs, rules and policies, and compares what the API server and Driftgate admit."""
