"""What stands in for a branch where a checkout is on none."""

# No real branch can be mistaken for one of these, since git allows no space in a name.
DETACHED = "detached head"
NO_REPOSITORY = "no repository"


def branch_name(branch: str) -> str:
    return "" if branch in (DETACHED, NO_REPOSITORY) else branch
