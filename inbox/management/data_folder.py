"""Makes the data folder, or says why it cannot be used."""

import os

from django.conf import settings
from django.core.management import CommandError

from inbox.store import health


def brief(error: Exception) -> str:
    """The cause, short enough to stand in brackets inside a sentence."""
    return (getattr(error, "strerror", None) or str(error)).partition("\n")[0].lower()


def make_folder() -> None:
    """Only its owner may read the folder, or the files that this process writes."""
    try:
        settings.DATA.mkdir(parents=True, exist_ok=True)
        settings.DATA.chmod(settings.DATA.stat().st_mode & 0o700)
    except OSError as error:
        raise unusable_folder(error) from None
    os.umask(0o077)


def unusable_folder(error: Exception) -> CommandError:
    damaged = health.is_damage(error)
    advice = "run `sessionsite restore` on a backup" if damaged else "set SESSIONSITE_DATA to one you can write"
    return CommandError(f"Cannot use the data folder {settings.DATA} ({brief(error)}); {advice}.")
