import secrets
import string

from inbox import clock


def message_id() -> str:
    """An id in OpenCode's own form, since its clients may sort by id."""
    time = (clock.stamp() * 4096 // 1000) % 2**48
    return f"msg_{time:012x}{''.join(secrets.choice(string.ascii_letters + string.digits) for _ in range(14))}"
