"""List prices, from the data that comes with genai-prices. Nothing is fetched.

The library is imported on first use, since it takes 50 ms and 7 MB. Its own `calc_price` takes 0.5 ms a call, which
is too slow for a stream of events, so we only ask it for the rates.
"""

import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# These run a model on the person's own machine, so a hosted model of the same name says nothing of its price.
LOCAL_PROVIDERS = {"ollama", "lmstudio", "llama.cpp", "llamacpp", "vllm", "local"}


def compile_ahead() -> None:
    """uv installs no bytecode. Compiling the prices on import would hold up a batch for a second, and take 50 MB."""
    package = find_spec("genai_prices")
    if package is None or package.origin is None or sys.dont_write_bytecode:
        return
    data = str(Path(package.origin).with_name("data.py"))
    if not Path(cache_from_source(data)).exists():
        with suppress(OSError):
            subprocess.run([sys.executable, "-I", "-m", "py_compile", data], capture_output=True, check=False)


@lru_cache(1000)
def find(name: str) -> "ModelInfo | None":
    """`name` is `model` or `provider/model`. A provider that lists no price for it gives way to the model's maker."""
    provider, _, model = name.partition("/") if "/" in name else ("", "", name)
    if not model or provider.lower() in LOCAL_PROVIDERS:
        return None
    from genai_prices.data_snapshot import get_snapshot

    for reference, provider_id in ((model, provider or None), (model.rpartition("/")[2], None)):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(reference, None, provider_id, None)[1]
    return None


def context_window(name: str) -> int | None:
    model = find(name)
    return model.context_window if model else None


def estimate(name: str, tokens: tuple[int, int, int, int], at: int, *, one_reply: bool) -> float | None:
    """Dollars for these input, output, cache-read and cache-write tokens. None if the model has no price.

    Some models cost more for a long prompt. A total does not say how long each prompt was, so it gets the base rates.
    """
    model = find(name)
    if model is None:
        return None
    listed = model.get_prices(datetime.fromtimestamp(at / 1000, UTC))
    if listed.input_mtok is None:
        return None
    fresh, _, cache_read, cache_write = tokens
    prompt_size = fresh + cache_read + cache_write if one_reply else 0
    cache_prices = (listed.cache_read_mtok, listed.cache_write_mtok)
    prices = [listed.input_mtok, listed.output_mtok or 0]
    prices += [listed.input_mtok if price is None else price for price in cache_prices]
    return round(sum(count * rate(price, prompt_size) for count, price in zip(tokens, prices, strict=True)) / 1e6, 9)


def rate(price: Any, prompt_size: int) -> float:
    """`price` is a number, or a base with tiers in rising order."""
    if not hasattr(price, "tiers"):
        return float(price)
    reached = [tier.price for tier in price.tiers if prompt_size > tier.start]
    return float(reached[-1] if reached else price.base)
