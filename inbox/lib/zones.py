from zoneinfo import ZoneInfo


def find(name: str) -> ZoneInfo | None:
    """The time zone with this name, such as `Europe/Paris`."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None
