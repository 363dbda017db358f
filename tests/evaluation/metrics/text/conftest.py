import keyring
import pytest
from keyring.backends.null import Keyring


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch):
    monkeypatch.delenv("TRUTHDESK_API_KEY", raising=False)
    monkeypatch.setattr(keyring.core, "_keyring_backend", Keyring())
