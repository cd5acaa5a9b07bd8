"""Addresses as people type them: those of the web, and folders on this machine."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from inbox.lib import paths

HOST = re.compile(r"[\w.:-]+")


def clean(typed: str) -> str:
    """The address with a scheme and no trailing slash. No error quotes the address, which may hold a password."""
    text = typed.strip()
    if text.lstrip(":").isdigit():
        text = f"127.0.0.1:{text.lstrip(':')}"
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        valid = parts.scheme in ("http", "https") and HOST.fullmatch(parts.hostname or "") and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", text):
        raise ValueError("That is not a web address; write it like http://127.0.0.1:4096.")
    if "@" in parts.netloc:
        raise ValueError("Leave the user name and password out of the address, and give the password separately.")
    netloc = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{netloc}{parts.path.rstrip('/')}"


def of_folder(typed: str) -> str:
    path = paths.typed_folder(typed)
    if not path or not Path(path).expanduser().is_dir():
        raise ValueError(f"There is no folder “{path}”.")
    return Path(path).expanduser().resolve().as_uri()


def is_folder(url: str) -> bool:
    return url.startswith("file:")


def folder(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def shown(url: str) -> str:
    return str(folder(url)) if is_folder(url) else url


def host(url: str) -> str:
    """The host as a Host header gives it, without the port."""
    name = urlsplit(url).hostname or ""
    return f"[{name}]" if ":" in name else name


def is_local(url: str) -> bool:
    return is_folder(url) or re.fullmatch(r"localhost|\[::1]|127(\.\d+){3}", host(url)) is not None


def same(first: str, second: str) -> bool:
    return first.replace("//localhost", "//127.0.0.1") == second.replace("//localhost", "//127.0.0.1")
