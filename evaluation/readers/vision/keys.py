"""An endpoint's key: from the environment, or else from the system's keyring. It is never kept in a project."""

import os

from evaluation.readers.vision.options import Endpoint, tidy_url
from schema.errors import Refusal

SERVICE = "Truthdesk"


def key_for(endpoint: Endpoint) -> str | None:
    """Returns the endpoint's key, which is None only for one on this machine."""
    key = _from_environment(endpoint.key_variable) or _from_keyring(endpoint.base_url)
    if key:
        return _sendable(key)
    if endpoint.is_local:
        return None
    raise Refusal(
        f"There is no key for {endpoint.base_url}. Set the environment variable "
        f"{endpoint.key_variable or 'that the setup names'}, or store the key in the system's keyring."
    )


def has_key(base_url: str, key_variable: str = "") -> bool:
    try:
        return bool(_from_environment(key_variable) or _from_keyring(tidy_url(base_url)))
    except ValueError:
        return False


def store_key(base_url: str, key: str) -> None:
    """Puts the key in the system's keyring. An empty key removes the stored one."""
    import keyring
    from keyring.errors import KeyringError

    try:
        endpoint = tidy_url(base_url)
    except ValueError as error:
        raise Refusal(f"The key was not stored: {error}.") from None
    try:
        if key.strip():
            keyring.set_password(SERVICE, endpoint, _sendable(key.strip()))
        elif _from_keyring(endpoint):
            keyring.delete_password(SERVICE, endpoint)
    except KeyringError:
        raise Refusal("The system's keyring is missing or locked. Put the key in an environment variable.") from None


def _from_environment(name: str) -> str:
    return os.environ.get(name, "").strip() if name else ""


def _from_keyring(base_url: str) -> str | None:
    import keyring
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(SERVICE, base_url)
    except KeyringError:  # servers often have no keyring
        return None


def _sendable(key: str) -> str:
    # The HTTP library would quote such a key in its error.
    if not (key.isascii() and key.isprintable()):
        raise Refusal("The key holds a line break or a character outside ASCII. Copy it again.")
    return key
