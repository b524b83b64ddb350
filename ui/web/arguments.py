"""Checks the arguments of an endpoint against its type hints, which Gradio leaves undone."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

import gradio as gr
from pydantic import TypeAdapter, ValidationError


def validated(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """A shell's "false" and "0.5" are read as they are meant; anything else is named."""
    signature = inspect.signature(endpoint)
    adapters: dict[str, TypeAdapter[Any]] = {
        name: TypeAdapter(parameter.annotation)
        for name, parameter in signature.parameters.items()
        if parameter.annotation not in (gr.Request, gr.FileData)
    }

    @wraps(endpoint)
    def checked(*given: Any) -> Any:
        arguments = signature.bind(*given).arguments
        for name in adapters.keys() & arguments.keys():
            value, default = arguments[name], signature.parameters[name].default
            try:
                arguments[name] = (
                    default if value is None else adapters[name].validate_python(value)
                )
            except ValidationError as error:
                cause = error.errors()[0]["msg"].removeprefix("Input ")
                raise gr.Error(f"{name} {cause}, not {value!r}", print_exception=False) from None
        return endpoint(**arguments)

    return checked


def padded(body: bytes, count: int) -> bytes:
    """A call by plain HTTP may leave out the last arguments. Null gives each its default."""
    call = json.loads(body)
    if not (isinstance(call, dict) and isinstance(data := call.get("data"), list)):
        return body
    return json.dumps(call | {"data": data + [None] * (count - len(data))}).encode()
