"""The settings of an endpoint, and of the reader that uses one."""

import re
from ipaddress import ip_address
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from schema.errors import Refusal, explain
from schema.model import Model

Convention = Literal["none", "gemini", "qwen3", "qwen2.5", "qwen2"]

_SECRET_HEADER = re.compile(r"auth|key|token|secret|passw|cookie|credential|signature", re.IGNORECASE)


class Endpoint(Model):
    """Where a request goes, and how it is made."""

    base_url: str = Field(
        title="Endpoint",
        description="The address that pages are sent to, such as http://localhost:11434/v1 for Ollama.",
    )
    model: str = Field(min_length=1, title="Model", description="Its name, as the endpoint spells it.")
    key_variable: str = Field(
        default="TRUTHDESK_API_KEY",
        title="Key variable",
        description="The name of the environment variable that holds the key. If it isn't set, the key comes from "
        "the system's keyring. An endpoint on this machine needs none.",
    )
    token_limit: int = Field(
        default=4096, ge=1, title="Token limit", description="The longest reply, with any hidden reasoning."
    )
    token_limit_name: Literal["max_tokens", "max_completion_tokens"] = Field(
        default="max_tokens",
        title="Token limit's name",
        description="Ollama reads only max_tokens. OpenAI's reasoning models take only max_completion_tokens.",
    )
    temperature: float | None = Field(
        default=0.0, ge=0, le=2, title="Temperature", description="Leave it empty for a model that accepts none."
    )
    headers: dict[str, str] = Field(
        default={},
        title="Extra headers",
        description="Such as anthropic-workspace-id. They are kept in the project, so never put a secret here.",
    )

    @field_validator("base_url")
    @classmethod
    def _is_address(cls, url: str) -> str:
        return tidy_url(url)

    @field_validator("key_variable")
    @classmethod
    def _is_name(cls, name: str) -> str:
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]*|[a-z_]+)?", name.strip()):
            raise ValueError("give the name of an environment variable, such as OPENAI_API_KEY, and never the key")
        return name.strip()

    @field_validator("temperature", mode="before")
    @classmethod
    def _may_be_empty(cls, given: object) -> object:
        return None if isinstance(given, str) and given.strip().lower() in ("", "none", "null") else given

    @field_validator("headers")
    @classmethod
    def _hold_no_secret(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not (value.isascii() and value.isprintable()):
                raise ValueError("a header's name is letters, digits and hyphens, and its value one line of ASCII")
            if _SECRET_HEADER.search(name) or value.strip().lower().startswith(("bearer ", "basic ")):
                raise ValueError(f"{name} looks like a secret, and would be kept in the project. Use the key instead")
        return {name: value.strip() for name, value in headers.items()}

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


class VisionOptions(Endpoint):
    prompt: str = Field(
        default="precise",
        min_length=1,
        title="Prompt",
        description="plain, precise or transcribe, or a text of your own. In it, {{names}}, {{fields}}, {{tables}} "
        "and {{format}} are filled in from the schema.",
    )
    structured: bool | None = Field(
        default=None,
        title="Structured output",
        description="Has the endpoint hold the reply to a JSON schema. If empty, it is on for a prompt that holds "
        "{{format}}, as the precise one does.",
    )
    boxes: Convention = Field(
        default="none",
        title="Boxes",
        description="Asks for each value's place in this model family's convention, which the numbers don't show.",
    )
    confidence: bool = Field(
        default=False,
        title="Confidences",
        description="Asks how sure the model is of each value.",
    )
    detail: Literal["auto", "low", "high"] = Field(
        default="auto", title="Image detail", description="How closely OpenAI's models look. Others ignore it."
    )
    longest_side: int = Field(
        default=2048, ge=64, le=8192, title="Longest side", description="Larger pages are reduced to this many pixels."
    )
    page_limit: int = Field(
        default=20,
        ge=1,
        le=100,
        title="Page limit",
        description="A document's pages go in one request. One with more pages than this is an error, and isn't sent.",
    )


def vision_options(given: dict[str, Any]) -> VisionOptions:
    try:
        return VisionOptions.model_validate(given)
    except ValidationError as error:
        raise Refusal(f"The vision reader's settings can't be used: {explain(error)}.") from None


def tidy_url(url: str) -> str:
    """Returns the one spelling of an endpoint's address, since its key is kept under that."""
    parts = urlsplit(url.strip())
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or parts.port == 0
        or re.search(r"[\s\\]", url.strip())
    ):
        raise ValueError("an endpoint starts with http:// or https://, as in http://localhost:11434/v1")
    if "api-version" in parts.query.lower():
        raise ValueError(
            "for Azure OpenAI, give https://RESOURCE.openai.azure.com/openai/v1 with no ?api-version, "
            "and the deployment's name as the model"
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("an endpoint's address is kept in the project, so it can't hold a password or a ?query")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions')}"
