"""What the projection announces, so that features can act on it without the projection knowing them.

Each signal is sent inside the write that records the fact, with that write's `batch`, so what a receiver saves is
committed with it. A feature subscribes in its own `receivers.py`, which `inbox/apps.py` loads.
"""

from django.dispatch import Signal

# A source reported a prompt, which may be an old one or our own. Arguments: batch, session, event.
prompt_seen = Signal()

# A tool call that we saw running has ended. Arguments: batch, session, call, exit_code.
call_ended = Signal()

# A source reported that a session is not running, perhaps not for the first time. Arguments: batch, session.
run_ended = Signal()

# A session and its descendants are about to be marked as deleted. Arguments: batch, sessions.
deleting_sessions = Signal()

# A permission or question arrived, or its tool call changed. Arguments: batch, server, session, item.
request_updated = Signal()

# A server accepted our decision on a request, perhaps not for the first time. Arguments: batch, item.
decision_accepted = Signal()

# All of a batch's events have been applied. Arguments: batch.
events_applied = Signal()
