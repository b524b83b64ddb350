"""The web app. `server.py` shows how its parts fit together."""
