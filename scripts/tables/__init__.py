"""The parts of scripts/generate_schema.py."""
