"""What control announces to the features above it. These work as those in `inbox/projection/signals.py` do."""

from django.dispatch import Signal

# A session and its descendants were marked as stopped. Arguments: batch, sessions, by.
sessions_stopped = Signal()

# The stop of a session and its descendants was lifted. Arguments: batch, session.
stop_lifted = Signal()

# A person wrote to a session through Sessionsite, or woke it. Arguments: batch, session.
person_stepped_in = Signal()

# A person is about to take back a message. Arguments: batch, message, by.
withdrawing_message = Signal()
