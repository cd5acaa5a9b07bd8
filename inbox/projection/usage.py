"""Counts each model reply's tokens once, estimates those that have no reported cost, and tracks the context.

A step remembers what has been counted of it, so a repeat adds nothing. What a session's total holds beyond its steps
is its **rest**, which shrinks as a transcript loads. Steps and rest both go into the ledger.
"""

from inbox import clock, events, sources
from inbox.lib import prices
from inbox.models import Entry, Server, Session
from inbox.models.amounts import NOTHING, Amounts
from inbox.projection import costs
from inbox.store.batch import Batch


def amounts_of(tokens: events.Tokens | None, cost: float = 0) -> Amounts:
    if tokens is None:
        return Amounts(cost=cost)
    return Amounts(tokens.input, tokens.output, tokens.cache_read, tokens.cache_write, cost)


def total_reported(batch: Batch, session: Session, event: events.SessionSeen, at: int) -> None:
    if event.tokens:
        session.tallies["reported"] = session.tally("reported").highest(amounts_of(event.tokens))
    steps = session.tally("steps")
    if (steps.estimate or steps.unpriced_tokens) and total_pays_for_steps(session):
        session.tallies["steps"] = Amounts(*steps.tokens)
        batch.ledger.drop_estimates(session)
    update_rest(batch, session, at)


def total_pays_for_steps(session: Session) -> bool:
    """Whether its source gives tokens only by the step, and a cost only in total. An estimate would count twice."""
    return session.reported_cost > 0 and not session.counted_cost and not session.tally("reported").token_count


def step_seen(batch: Batch, server: Server, session: Session, step: Entry, event: events.EntrySeen) -> None:
    before = step.amounts
    after = before.highest(amounts_of(event.tokens, event.cost))
    if after == before:
        return
    if not session.tallies and session.cost:
        # An earlier version stored this cost, with no tally.
        session.tallies["rest"] = Amounts(cost=session.cost)
    model = step.name or session.model
    at = min(step.at, clock.now())
    if after.token_count and step.order >= session.context_order:
        update_context(server, session, step, after.token_count)
    if server.source.forks_copy_steps and costs.is_copied(session, step):
        if server.source.forks_copy_cost and step.at > session.removed_until:
            session.tallies["copied"] = session.tally("copied").plus(after.minus(before))
    elif step.at > session.removed_until or not session.removed_until:
        is_paid_for = not after.cost and total_pays_for_steps(session)
        after = Amounts(*after.tokens) if is_paid_for else priced(after, model, at, one_reply=True)
        # The session's tally lacks the step's earlier estimate if that has been dropped.
        increase = after.minus(before.lowest(session.tally("steps")))
        session.tallies["steps"] = session.tally("steps").plus(increase)
        batch.ledger.add_step(session, at, model, increase)
    step.usage = list(after)
    session.counted_until = max(session.counted_until, step.at, step.ended_at)
    update_rest(batch, session, min(session.updated_at or at, clock.now()))


def priced(amounts: Amounts, model: str, at: int, *, one_reply: bool) -> Amounts:
    if amounts.cost or not amounts.token_count:
        return Amounts(*amounts.tokens, amounts.cost)
    estimate = prices.estimate(model, amounts.tokens, at, one_reply=one_reply)
    if estimate is None:
        return Amounts(*amounts.tokens, unpriced_tokens=amounts.token_count)
    return Amounts(*amounts.tokens, estimate=estimate)


def update_rest(batch: Batch, session: Session, at: int) -> None:
    """Call it after any change to what the session has spent. An increase of the rest is dated `at`."""
    steps = session.tally("steps")
    spent_before = (session.counted_cost, session.estimate)
    session.counted_cost = steps.cost
    unexplained = session.tally("reported").minus(session.tally("copied")).minus(steps).highest(NOTHING)
    rest = Amounts(*unexplained.tokens, round(session.cost - steps.cost, 9))
    before = session.tally("rest")
    added = Amounts(*rest.minus(before).tokens)
    if before.estimate and not rest.cost and min(added) >= 0:
        # The earlier tokens keep their price, since the session may have changed its model.
        rest = before.plus(priced(added, session.model, at, one_reply=False))
    else:
        rest = priced(rest, session.model, at, one_reply=False)
    # What an earlier version stored is in the ledger, but in no tally.
    if rest != before or "rest" not in session.tallies:
        store_rest(batch, session, at, rest)
    session.estimate = round(steps.estimate + rest.estimate, 9)
    session.unpriced_tokens = steps.unpriced_tokens + rest.unpriced_tokens
    if session.counted_cost > spent_before[0] or session.estimate > spent_before[1]:
        batch.spenders.append(session)


def store_rest(batch: Batch, session: Session, at: int, rest: Amounts) -> None:
    """A step that comes just before its total shrinks the rest for a moment. What it took goes back to its old date."""
    before = session.tally("rest")
    taken = session.tally("taken").plus(before.minus(rest).highest(NOTHING))
    if any(taken) and rest.highest(before) != before:
        batch.ledger.restore_rest(session, rest.lowest(before.plus(taken)))
        taken = NOTHING
    session.tallies |= {"rest": rest, "taken": taken}
    batch.ledger.set_rest(session, at, rest)


def update_context(server: Server, session: Session, step: Entry, tokens: int) -> None:
    session.context_tokens = tokens
    session.context_order = step.order
    if session.context_limit is None and not server.supports(sources.ContextLimits):
        listed = prices.context_window(step.name or session.model)
        session.context_limit = listed if listed and listed >= tokens else None


def context_limit_found(batch: Batch, session: Session, model: str, limit: int) -> None:
    if session.model == model:
        session.context_limit = limit
        batch.save(session)
