"""The command line and the web app: parse, call, show."""
