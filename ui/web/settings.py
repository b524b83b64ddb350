"""Settings of the server, and their defaults. Nothing heavy is imported here."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit

from toolsight.stream.errors import SettingsError
from toolsight.ui.web.access.users import Users

LOGIN_VARIABLE: Final = "TOOLSIGHT_LOGIN"


@dataclass(frozen=True)
class Serving:
    host: str = "127.0.0.1"
    port: int = 7860
    users: Users | None = None
    """Without any, only this machine is served."""
    public_url: str | None = None
    """Where a reverse proxy shows the app."""
    certificate: Path | None = None
    key: Path | None = None
    library: Path | None = None
    """Where results last, for all who may log in."""
    max_upload_gb: float = 20.0

    def __post_init__(self) -> None:
        if not self.users and (self.public_url or not is_loopback(self.host)):
            raise SettingsError(
                f"others could reach {self.public_url or self.host}, so it needs a login: "
                f"set {LOGIN_VARIABLE}=NAME:PASSWORD, or give --users FILE"
            )
        if self.public_url and not self.public_url.startswith(("http://", "https://")):
            raise SettingsError("--public-url starts with https:// or http://")
        if self.key and not self.certificate:
            raise SettingsError("--key needs --certificate")
        if not 0 <= self.port <= 65535:
            raise SettingsError(f"the port must be from 0 to 65535, not {self.port}")
        if not 0 < self.max_upload_gb < 1e6:
            raise SettingsError(f"{self.max_upload_gb} GB is no limit for an upload")

    @property
    def max_upload_bytes(self) -> int:
        return int(self.max_upload_gb * 1e9)

    def state_files(self, name: str) -> list[Path]:
        """Where a small file outlasts a restart, the likeliest to be writable first."""
        from toolsight.stream.video.drawn_on import state_folder

        in_library = [self.library / f".{name}"] if self.library else []
        return [*in_library, state_folder() / name]

    @property
    def path_prefix(self) -> str:
        return urlsplit(self.public_url or "").path.rstrip("/")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
