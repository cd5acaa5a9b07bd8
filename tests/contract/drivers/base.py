"""What the contract's tests ask of a kind of agent.

An agent plays a list of steps, one for each turn of its model, until a step makes no call. A step is built by one of
the methods below, or is a dict as in `tests/rig/model.py`: `say`, `hold`, `pause` or `fail`.
"""

from abc import ABC, abstractmethod
from pathlib import Path

from tests.rig.site import Site

# In dollars, for each turn of the rig's own models that does not fail.
TURN_COST = 0.0045


class Driver(ABC):
    # A running site that follows the agent.
    site: Site
    # The project's folder, which holds `src/cart.py`.
    directory: Path

    # Who is credited with a request that was settled in the agent's own interface.
    name: str
    # What the model reads after a denial with no reason, and after a dismissal. Empty if the turn ends instead.
    denial_text: str
    dismissal_text: str
    # The state of a message that waits for the next turn.
    unread_state: str

    # What a turn costs, and the field of a session that holds it.
    turn_cost = TURN_COST
    cost_field = "cost"
    # What the site calls the agent and the model of a session that was started with "plan" and "second".
    chosen_names = ("plan", "rig/second")
    # The call that continues a subagent ends at once, and the subagent's end wakes its parent for one more turn.
    continues_in_background = False

    # Where one of these is false, the tests expect a refusal.
    can_start_sessions: bool
    can_grant_edits: bool
    own_prompt_lifts_stop: bool

    @abstractmethod
    def shell(self, command):
        """A step that runs `touch FILE`, which needs approval."""

    @abstractmethod
    def edit(self, path, old, new):
        """A step that changes a file under `src/`, which needs approval."""

    @abstractmethod
    def delegate(self, title, *steps, child=None, background=False):
        """A step whose subagent plays these steps. `child` continues an earlier subagent."""

    @abstractmethod
    def ask(self, *questions):
        """A step that asks one request of these questions, each as (text, labels, whether several may be chosen)."""

    @abstractmethod
    def start(self, title, *steps, agent=None, model=None):
        """Starts a top-level session, and returns its id. `model` is a model of the provider `rig`."""

    @abstractmethod
    def prompt(self, session, *steps):
        """A person prompts an idle session in the agent's own interface."""

    @abstractmethod
    def settle(self, answer=None):
        """A person answers or allows the one pending request in the agent's own interface."""

    @abstractmethod
    def find(self, title):
        """The id of the session with this title, once there is one."""

    @abstractmethod
    def finish(self, session):
        """Waits until the session has run, and is idle."""

    @abstractmethod
    def running(self):
        """The ids of the sessions that run, by the agent's own account."""

    @abstractmethod
    def pending(self):
        """The requests that wait, by the agent's own account."""

    @abstractmethod
    def shown(self, session):
        """All the messages and tool results that the session's model has read."""

    @abstractmethod
    def answer_text(self, *labels):
        """How `shown` words an answer."""

    @abstractmethod
    def turns(self, session):
        """The model of each turn that the session has begun."""

    @abstractmethod
    def agent_of(self, session):
        """The name of the agent that the session now uses."""

    @abstractmethod
    def release(self, name):
        """Lets the steps with this `hold` or `pause` go on."""
