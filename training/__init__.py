"""Data, networks, checkpoints, metrics and studies."""
