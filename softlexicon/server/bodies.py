"""From a request's bytes to a checked object. No message here quotes anything that the client sent."""

import json
import re
from typing import NoReturn, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

_CHINESE_CHARSET = re.compile(r"charset=\"?gb", re.IGNORECASE)

Shape = TypeVar("Shape", bound=BaseModel)


async def read_body(request: Request, limit: int) -> bytes:
    declared = int(request.headers.get("content-length", 0))
    body = bytearray()
    if declared <= limit:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                break
    if max(declared, len(body)) > limit:
        raise HTTPException(
            413, f"The body is over {limit:,} bytes. Send less at a time, or start with a larger --max-body."
        )
    return bytes(body)


def parse(body: bytes, content_type: str, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(_json_value(body, content_type), strict=True)
    except ValidationError as error:
        raise HTTPException(422, _explain(error, shape)) from None


def _json_value(body: bytes, content_type: str) -> dict[str, object]:
    """The media type is not checked: many clients leave it out, and the guard stops other sites' forms."""
    try:
        source = body.decode("gb18030") if _CHINESE_CHARSET.search(content_type) else body
        value = json.loads(source, parse_constant=_refuse_constant)
    except UnicodeError:
        cause = "is not UTF-8. Send it so, uncompressed, or add `; charset=GBK` to the Content-Type"
    except json.JSONDecodeError as error:
        cause = f"is not JSON ({error}). Write it with a JSON library" if body else "is empty. Send JSON"
    except (ValueError, RecursionError):
        cause = "holds NaN, Infinity, an overlong number or too deep a nesting. Leave that out"
    else:
        if isinstance(value, dict):
            return value
        cause = "is not a JSON object. See /docs for its fields"
    raise HTTPException(400, f"The body {cause}.")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


def _explain(error: ValidationError, shape: type[BaseModel]) -> str:
    """Tell the most exact fault. Its place names only fields of the schema, since a key may be text too."""
    schema = shape.model_json_schema()
    definitions = [schema, *schema.get("$defs", {}).values()]
    known = {name for definition in definitions for name in definition.get("properties", ())}
    fault = max(error.errors(), key=lambda each: len(each["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"The body has an unknown field. It takes {', '.join(shape.model_fields)}."
    steps = [step for step in fault["loc"] if isinstance(step, int) or step in known]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    cause = "Input should be an object" if fault["type"] in ("model_type", "dict_type") else fault["msg"]
    return f"{place.removeprefix('.')}: {cause}."
