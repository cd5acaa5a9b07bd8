"""Simulated agents for `sessionsite demo`. They run nothing, but really wait for the person."""

from functools import partial

from inbox.client.agent import Agent
from inbox.demo import billing, checkout, past, shop
from inbox.demo.acting import in_parallel


def play(url: str, shop_token: str, billing_token: str) -> None:
    with Agent(url, shop_token) as shop_agent, Agent(url, billing_token) as billing_agent:
        in_parallel(
            partial(shop.reindex, shop_agent),
            partial(shop.translate, shop_agent),
            partial(billing.import_prices, billing_agent),
            partial(billing.fix_rounding, billing_agent),
            partial(checkout.ship, shop_agent),
            partial(shop.check_payments, shop_agent),
            partial(past.report, shop_agent, "/code/shop", past.SHOP),
            partial(past.report, billing_agent, "/code/billing", past.BILLING),
        )
