"""The web app, timed from a real browser."""
