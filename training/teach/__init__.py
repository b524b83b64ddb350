"""Adapts a model to one camera, from a few boxes, corrected timelines or plain video."""
