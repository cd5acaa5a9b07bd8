"""Makes, looks up and revokes credentials: API tokens, sign-in links and browser sign-ins."""

import hashlib
import hmac
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from inbox import clock
from inbox.accounts import signals
from inbox.models import Site, Token
from inbox.queries import site
from inbox.refusals import Conflict, Forbidden, NotFound, Unauthorized
from inbox.store.batch import Batch, writing
from inbox.store.rows import one_with_related

OWNER = "owner"
LINK_LIFE = clock.DAY
SIGN_IN_LIFE = 30 * clock.DAY


def digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(batch: Batch, token: Token) -> str:
    """Stores the token, and returns its secret, of which only a hash is kept."""
    secret = f"ss_{secrets.token_urlsafe()}"
    token.hash = digest(secret)
    batch.save(token)
    return secret


def owner() -> User:
    """Whoever can run our commands can read our data, and so is the site's owner."""
    return User.objects.filter(username=OWNER).first() or User.objects.create_user(OWNER, is_staff=True)


def person(name: str) -> User:
    user = owner() if name.strip().lower() == OWNER else User.objects.filter(username__iexact=name.strip()).first()
    if user is None or not user.is_active:
        raise NotFound(f"Nobody is called {name.strip()}; `sessionsite user` lists everyone, and adds people.")
    return user


def role_of(user: User) -> str:
    return Token.Role.OPERATOR if user.is_staff else Token.Role.VIEWER


def new_token(role: str | None, name: str = OWNER) -> str:
    with writing() as batch:
        user = person(name)
        if role == Token.Role.OPERATOR and not user.is_staff:
            raise Forbidden(f"{user.username} is a viewer, and cannot have an operator's token.")
        return issue(batch, Token(kind=Token.Kind.API, role=role or role_of(user), user=user))


def new_link(name: str = OWNER) -> str:
    with writing() as batch:
        url = settings.PUBLIC_URL or Site.objects.get().url
        if not url:
            raise Conflict("No site has been served from this data folder; run `sessionsite` first.")
        user = person(name)
        link = Token(kind=Token.Kind.LINK, role=role_of(user), user=user, expires_at=clock.now() + LINK_LIFE)
        path = reverse("use_link", args=[issue(batch, link)]).removeprefix(settings.SUB_PATH)
        return url + path


def find(secret: str, *kinds: str) -> Token | None:
    # Every request begins here, and the ORM takes longer to build this query than most pages take to read their rows.
    token = one_with_related(Token, ("user", "server"), "hash = %s", digest(secret)) if secret else None
    if token is None or token.kind not in kinds or not valid(token):
        return None
    return capped(token)


def capped(token: Token) -> Token:
    """Lowers the token's role to the role that its person has now. It is never raised."""
    if token.role == Token.Role.OPERATOR and token.user:
        token.role = role_of(token.user)
    return token


def valid(token: Token) -> bool:
    owned = token.user.is_active if token.user else token.kind == Token.Kind.TOOLS
    return owned and not token.revoked_at and not 0 < token.expires_at < clock.now()


def find_browser(cookie: str, key: str) -> Token | None:
    """A browser sends its cookie to every port of a host, so it counts only with the key that our pages hold."""
    token = find(cookie, Token.Kind.BROWSER)
    return token if token and hmac.compare_digest(token.key_hash, digest(key)) else None


def use_link(secret: str) -> tuple[str, str]:
    """Uses up a sign-in link. Returns the browser's cookie and key."""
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
    """Returns the browser's cookie and key."""
    key = secrets.token_urlsafe()
    expires_at = clock.now() + SIGN_IN_LIFE
    token = Token(kind=Token.Kind.BROWSER, role=role, user=user, key_hash=digest(key), expires_at=expires_at)
    return issue(batch, token), key


def revoke(token_id: int, by: Token) -> None:
    """People may revoke their own credentials, and an operator may revoke anyone's."""
    with writing() as batch:
        token = site.credentials(by).filter(id=token_id).first()
        if token is None:
            raise NotFound("That credential is no longer in force, or is not yours.")
        token.revoked_at = clock.now()
        batch.save(token)
    signals.token_revoked.send(None, token=token)


def revoke_all(batch: Batch, tokens: QuerySet[Token]) -> None:
    for token in tokens.filter(revoked_at=0):
        token.revoked_at = clock.now()
        batch.save(token)


def note_look(token: Token) -> None:
    """Records that the token's holder has opened History."""
    with writing():
        Token.objects.filter(id=token.id).update(looked_at=clock.now())
