from typing import Any

from django.dispatch import receiver

from inbox.accounts.signals import token_revoked
from inbox.models import Token
from inbox.sync import servers


@receiver(token_revoked)
def end_work_of_agent(token: Token, **kwargs: Any) -> None:
    if token.role == Token.Role.AGENT and token.kind != Token.Kind.TOOLS:
        servers.drop_abandoned()
