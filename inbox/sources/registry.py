"""The one module that names the kinds. To support another agent program, add its kind to `KINDS`."""

from functools import lru_cache
from typing import NamedTuple

from inbox.lib import addresses
from inbox.sources.claude_code.kind import ClaudeCodeKind
from inbox.sources.interface import Rejected, Source, SourceError, TryAgain
from inbox.sources.kind import Address, FolderKind, FollowedKind, Kind, ServerKind
from inbox.sources.opencode import client
from inbox.sources.opencode.v1.kind import OpenCode1Kind
from inbox.sources.opencode.v2.kind import OpenCode2Kind
from inbox.sources.push.kind import PushKind

# In the order in which discovery and `probe` try them.
KINDS: list[Kind] = [OpenCode2Kind(), OpenCode1Kind(), ClaudeCodeKind(), PushKind()]
FOLLOWED_KINDS = [kind for kind in KINDS if isinstance(kind, FollowedKind)]
FOLDER_KINDS = [kind for kind in KINDS if isinstance(kind, FolderKind)]
SERVER_KINDS = [kind for kind in KINDS if isinstance(kind, ServerKind)]
# The kind of the server that each agent token gets.
TOKEN_KIND = PushKind.key
# For a server whose user name was not given.
DEFAULT_USERNAME = client.DEFAULT_USERNAME

# A server that has never answered has no kind yet, and counts as the first until it does.
BY_KEY: dict[str, Kind] = {kind.key: kind for kind in KINDS} | {"": SERVER_KINDS[0]}
# Values of `Server.kind`, for queries.
POSTING_KINDS = tuple(key for key, kind in BY_KEY.items() if kind.posts_events)
POLLING_KINDS = tuple(key for key, kind in BY_KEY.items() if kind.polls)

# The programs that we look for, and those of them that have a server, as a sentence names them.
PROGRAM_NAMES = " or ".join(dict.fromkeys(kind.source_class.name for kind in FOLLOWED_KINDS))
SERVER_NAMES = " or ".join(dict.fromkeys(kind.source_class.name for kind in SERVER_KINDS))


class Identity(NamedTuple):
    kind: str
    version: str


def kinds_with(capability: type) -> list[str]:
    """The values of `Server.kind` whose source has this capability."""
    return [key for key, kind in BY_KEY.items() if capability in kind.source_class.__mro__]


@lru_cache(64)
def connect(url: str, password: str, username: str, kind: str) -> Source:
    return BY_KEY[kind].source(Address(url, password, username))


def identify(address: Address, key: str) -> Identity:
    """What is there now. A server may have been replaced by another kind, but a folder keeps its own."""
    if isinstance(kind := BY_KEY[key], FolderKind):
        return Identity(key, kind.version_in(addresses.folder(address.url)))
    return probe(*address)


def probe(url: str, password: str, username: str = DEFAULT_USERNAME) -> Identity:
    """What answers at this address."""
    failure: SourceError = Rejected(f"What answers at {url} is not {SERVER_NAMES}; check the address and port.")
    for kind in SERVER_KINDS:
        try:
            version = kind.version_at(Address(url, password, username))
        except SourceError as error:
            if isinstance(error, TryAgain) or not error.status:
                raise
            # The right server may be starting, failing or down behind a proxy. So report this error, not "wrong
            # program".
            if error.status in (500, 502, 503, 504):
                failure = error
        else:
            if version is not None:
                return Identity(kind.key, version)
    raise failure
