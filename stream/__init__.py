"""Everything that runs a model. Nothing here imports torch."""
