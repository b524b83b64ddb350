"""TEMPORARY"""

from toolsight.stream.analysis.rebuilding import rebuild

__all__ = ["rebuild"]
