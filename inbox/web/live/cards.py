"""The cards of inbox items."""

from collections import Counter, defaultdict
from functools import partial

from inbox import limits, sources
from inbox.items import Ask, Permission
from inbox.models import InboxItem, Server, Session
from inbox.queries import changes, inbox, site, trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros


def update(frame: Frame, changed: list[InboxItem] | None, listed_servers: list[Server], within: Session | None) -> None:
    """Draws the cards of the changed items, or all cards if that is None. `within` limits them to one subtree."""
    if changed is None:
        items = list(inbox.pending(within.root_id if within else ""))
    else:
        note_settled(frame, [item for item in changed if not item.pending])
        items = inbox.drawn_with(changed)
    if within is None:
        frame.draw("unread-list", "unread", "", macros("talk").unread, inbox.unread())
    sessions = trees.with_ancestors(item.session_id for item in items)
    groups = defaultdict(list)
    for item in sorted(items, key=order):
        asker = sessions[item.session_id]
        if within is None or within.id in (asker.id, *asker.ancestor_ids):
            # Identical requests in one tree share a card.
            shares_card = item.fingerprint and not item.claimed and not item.answer_where
            groups[(asker.root_id, item.fingerprint) if shares_card else item.id].append(item)
    permission_counts = inbox.permissions_in(item.session_id for item in items if item.is_a(Permission))
    site.attach_servers(items, listed_servers)
    collisions = changes.collisions([group[0] for group in groups.values()], sessions)
    for group in groups.values():
        draw_card(frame, group, sessions, permission_counts, collisions)


def update_one(frame: Frame, item_id: str) -> None:
    """An item's own page: its card while it can be decided, and its record after that."""
    item = inbox.items().select_related("server").filter(id=item_id).first()
    if item is None:
        return
    sessions = trees.with_ancestors([item.session_id])
    if item.pending and not is_decided_indirectly(item):
        collisions = changes.collisions([item], sessions)
        draw_card(frame, [item], sessions, inbox.permissions_in([item.session_id]), collisions, on_own_page=True)
        frame.drop.append("settled-item")
    else:
        note_settled(frame, [item])
        frame.draw(
            "settled-item",
            "record",
            "",
            macros("settled_item").record,
            item,
            path_to(item, sessions),
            limit=limits.OWN_PAGE_CHARACTERS,
        )


def is_decided_indirectly(item: InboxItem) -> bool:
    decision = item.parsed_decision
    return decision is not None and decision.is_indirect


def note_settled(frame: Frame, items: list[InboxItem]) -> None:
    frame.notes["settled"] = {f"item-{item.id}": item.outcome for item in items}
    answered = [item for item in items if item.state == "answered"]
    frame.notes["answers"] = {f"item-{item.id}": macros("items/question").answered(item) for item in answered}
    frame.drop += [f"open-ask-{item.id}" for item in items if item.awaits_answer]


def path_to(item: InboxItem, sessions: dict[str, Session]) -> list[Session]:
    asker = sessions[item.session_id]
    return [sessions[id] for id in (*asker.ancestor_ids, asker.id)]


def order(item: InboxItem) -> str:
    return f"{item.created_at:014d}{item.id}"


def draw_card(
    frame: Frame,
    group: list[InboxItem],
    sessions: dict[str, Session],
    permission_counts: Counter[str],
    collisions: dict[str, list[changes.Collision]],
    on_own_page: bool = False,
) -> None:
    """Draws one card for a group of identical items. `permission_counts` has each session's pending permissions."""
    item = group[0]
    server = item.server
    asker = sessions[item.session_id]
    frame.drop += [f"item-{other.id}" for other in group[1:]]
    if item.awaits_answer:
        held = item.content_as(Ask).held
        outcome = f"Allowed, but held, because {held}." if held else "Allowed, and on its way."
        frame.notes.setdefault("settled", {})[f"item-{item.id}"] = outcome
        frame.draw(f"open-ask-{item.id}", "asks", order(item), macros("talk").open_ask, item, asker)
    elif is_decided_indirectly(item):
        frame.drop.append(f"item-{item.id}")
    else:
        identical = [(other, sessions[other.session_id]) for other in group[1:]]
        others = sum(permission_counts[id] for id in {member.session_id for member in group}) - len(group)
        settled_too = max(others, 0) if server.supports(sources.Cascades) else 0
        # The fallback's Deny covers only the first request, and those that its server then denies too.
        cascades = server.supports(sources.Cascades) and item.is_a(Permission)
        fallback_settles_too = max(permission_counts[asker.id] - 1, 0) if cascades else 0
        frame.draw(
            f"item-{item.id}",
            "cards",
            order(item),
            macros("cards").card,
            item,
            path_to(item, sessions),
            server,
            settled_too,
            identical,
            collisions.get(item.id, []),
            fallback=partial(macros("fallbacks").card, item, asker, fallback_settles_too, on_own_page),
            limit=limits.OWN_PAGE_CHARACTERS if on_own_page else limits.PART_CHARACTERS,
            version=item.revision,
        )
