from typing import Literal

Format = Literal["vts", "boris", "elan"]
"""What a timeline can be exported to. It is here so that the command line imports nothing heavy."""
