from inbox.events import Question
from inbox.items.choices import Action, Kind, State
from inbox.items.content import ItemStatus, Request


class Questions(Request):
    """An agent asks a person one or more questions, which are answered together."""

    kind = Kind.QUESTION
    notification_text = "has a question"
    decline_action = Action.DISMISS
    outcome_if_call_completes = State.ANSWERED

    questions: list[Question] = []
    title: str = ""

    def open_actions(self, item: ItemStatus) -> list[Action]:
        return [Action.ANSWER, Action.DISMISS]

    @property
    def summary(self) -> str:
        texts = [question.text for question in self.questions if not question.hidden]
        return " ".join(filter(None, [self.message, *texts]))
