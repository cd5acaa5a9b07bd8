"""What accounts announces to the features above it. Each subscribes in its own `receivers.py`."""

from django.dispatch import Signal

# A person revoked a credential, and that is committed. Arguments: token.
token_revoked = Signal()
