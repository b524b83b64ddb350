"""Errors that a user can act on. Each message is one line that names the cause."""


class ToolsightError(Exception):
    """The base of every error that toolsight raises on purpose."""


class InputError(ToolsightError):
    """A video, picture, table or data set cannot be used."""


class OutputError(ToolsightError):
    """Results cannot be written, or would replace earlier ones."""


class ModelError(ToolsightError):
    """A model cannot be loaded, or is not of the kind needed."""


class DeviceError(ToolsightError):
    """The device that was asked for does not work."""


class SettingsError(ToolsightError, ValueError):
    """The call itself is wrong; the command line exits with 2."""


def first_line(error: BaseException) -> str:
    """The cause in a library's error, without its stack or the path that we name ourselves."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]
