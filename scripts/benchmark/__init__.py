"""The parts of scripts/bench.py: its inputs, the programs it drives, and its measurements."""
