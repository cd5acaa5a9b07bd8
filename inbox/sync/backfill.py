from inbox.queries import unloaded
from inbox.store.batch import writing


def load_all(project: str, server_id: int | None) -> None:
    """Has the background loader fetch these sessions' transcripts, however old they are."""
    with writing() as batch:
        unloaded.sessions(project, server_id).update(transcript_wanted=True)
        batch.topics.add("history")
