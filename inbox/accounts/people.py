"""Django's users, as viewers and operators."""

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from inbox import limits
from inbox.accounts import access, rates
from inbox.models import Token
from inbox.refusals import Refusal, Unauthorized
from inbox.store.batch import writing


def save(name: str, role: str | None, password: str | None) -> User:
    """Adds or changes a person. A new password signs their browsers out."""
    owner = access.owner()
    user = User.objects.filter(username__iexact=name.strip()).first() or User(username=name.strip())
    if user == owner and role == Token.Role.VIEWER:
        raise Refusal("The owner is whoever can run these commands, and is always an operator.")
    if role or not user.pk or not user.is_active:
        user.is_staff = role == Token.Role.OPERATOR
    user.is_active = True
    try:
        if password is not None:
            validate_password(password, user)
            user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    with writing() as batch:
        user.save()
        batch.topics.add("tokens")
        if password is not None:
            access.revoke_all(batch, Token.objects.filter(user=user, kind__in=(Token.Kind.BROWSER, Token.Kind.LINK)))
    return user


def remove(name: str) -> None:
    """The row stays, so that nobody else can take a name that past decisions bear."""
    with writing() as batch:
        user = access.person(name)
        if user.username == access.OWNER:
            raise Refusal("The owner is whoever can run these commands, and cannot be removed.")
        user.is_active = False
        user.save()
        access.revoke_all(batch, Token.objects.filter(user=user))


def sign_in(name: str, password: str) -> tuple[str, str]:
    name = name.strip()[:150]
    attempts = f"sign-in {name.casefold()}"
    minutes = limits.SIGN_IN_MINUTES
    rates.count("sign-in", limits.SIGN_INS_A_MINUTE, 60, "Too many people are signing in; try again in a minute.")
    refusal = f"Too many wrong passwords; wait {minutes} minutes, or ask for a sign-in link."
    rates.count(attempts, limits.WRONG_PASSWORDS, minutes * 60, refusal, "shared")
    known = User.objects.filter(username__iexact=name).first()
    user = authenticate(username=known.username if known else name, password=password)
    if not isinstance(user, User):
        raise Unauthorized("That name or password is wrong.")
    rates.reset(attempts, "shared")
    with writing() as batch:
        return access.sign_in(batch, user, access.role_of(user))
