"""A person's word that a command may run, or that pages may go to an endpoint.

It is kept with the person and never in a project, so a project from someone else can't approve itself.
"""

import hashlib
from pathlib import Path

from evaluation.readers.registry import READERS
from projects.system.paths import home
from schema.errors import Refusal
from schema.runs import Setup


class NeedsApproval(Refusal):
    """`args[0]` is the message, which shows in full what is to be approved."""


def pending(setup: Setup) -> str | None:
    """Returns what the setup runs or where it sends pages, unless this user has approved exactly that."""
    reach = _reach(setup)
    return None if reach is None or _receipt(reach).is_file() else _visible(reach)


def approve(setup: Setup) -> None:
    if (reach := _reach(setup)) is None:
        return
    receipt = _receipt(reach)
    try:
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
    except OSError as error:
        raise Refusal(f"The approval can't be kept in {receipt.parent}: {error.strerror}.") from None


def require(setup: Setup) -> None:
    if (reach := pending(setup)) is not None:
        raise NeedsApproval(
            f"You have not approved what this setup does:\n\n{reach}\n\nIf you trust it, approve it (--approve)."
        )


def _reach(setup: Setup) -> str | None:
    return READERS[setup.reader].reach(setup) if setup.reader in READERS else None


def _receipt(reach: str) -> Path:
    return home() / "approved" / hashlib.sha256(reach.encode(errors="backslashreplace")).hexdigest()


def _visible(text: str) -> str:
    """Escapes control characters, which could hide part of a command from the person who reads it."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
