"""Settings and their defaults, for the command line, the web app and the Python API alike.

Nothing heavy is imported here, so that `--help` can show the defaults at once.
"""
