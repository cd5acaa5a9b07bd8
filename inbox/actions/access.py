"""Credentials: making them, and finding whose one is."""

import hashlib
import hmac
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from inbox import clock
from inbox.batch import Batch, writing
from inbox.models import Site, Token
from inbox.refusals import Conflict, Unauthorized

OWNER = "owner"
LINK_LIFE = clock.DAY


def digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(batch: Batch, token: Token) -> str:
    secret = f"ss_{secrets.token_urlsafe()}"
    token.hash = digest(secret)
    batch.save(token)
    return secret


def owner() -> User:
    """Whoever can run our commands can read our data, and so is the site's owner."""
    return User.objects.filter(username=OWNER).first() or User.objects.create_user(OWNER)


def new_token(role: str) -> str:
    with writing() as batch:
        return issue(batch, Token(kind=Token.Kind.API, role=role, user=owner()))


def new_link() -> str:
    with writing() as batch:
        url = settings.PUBLIC_URL or Site.objects.get().url
        if not url:
            raise Conflict("No site has been served from this data folder; run `sessionsite` first.")
        link = Token(kind=Token.Kind.LINK, role=Token.Role.OPERATOR, user=owner(), expires_at=clock.now() + LINK_LIFE)
        path = reverse("use_link", args=[issue(batch, link)]).removeprefix(settings.SUB_PATH)
        return url + path


def find(secret: str, *kinds: str) -> Token | None:
    token = Token.objects.select_related("user", "server").filter(hash=digest(secret)).first() if secret else None
    return token if token and token.kind in kinds and valid(token) else None


def valid(token: Token) -> bool:
    return not token.revoked_at and not 0 < token.expires_at < clock.now()


def has_key(token: Token, key: str) -> bool:
    return hmac.compare_digest(token.key_hash, digest(key))


def use_link(secret: str) -> tuple[str, str]:
    """Spends a sign-in link on a browser's two secrets."""
    if not find(secret, Token.Kind.LINK):
        raise Unauthorized("That link has been used, or is more than a day old.")
    with writing() as batch:
        link = find(secret, Token.Kind.LINK)
        if not link:
            raise Unauthorized("That link has just been used.")
        link.revoked_at = clock.now()
        batch.save(link)
        return sign_in(batch, link.user, link.role)


def sign_in(batch: Batch, user: User | None, role: str) -> tuple[str, str]:
    key = secrets.token_urlsafe()
    return issue(batch, Token(kind=Token.Kind.BROWSER, role=role, user=user, key_hash=digest(key))), key


def revoke(token_id: int) -> None:
    with writing() as batch:
        for token in Token.objects.filter(id=token_id, revoked_at=0):
            token.revoked_at = clock.now()
            batch.save(token)


def note_look(token: Token) -> None:
    with writing():
        Token.objects.filter(id=token.id).update(looked_at=clock.now())
