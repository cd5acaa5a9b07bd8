from inbox import sources
from inbox.management.commands import connect
from inbox.models import Server
from inbox.sync import folders


class Command(connect.Command):
    help = "Removes what `connect` added. The agent's sessions are still read."

    def change(self, kind: sources.FolderKind) -> None:
        """Covers the folders that are no longer followed too."""
        for server in Server.objects.filter(kind=kind.key).exclude(origin=Server.Origin.OFFERED):
            folders.set_connected(server, False)
            self.stdout.write(f"Nothing of Sessionsite's is left in {server.place}.")
        self.stdout.write(f"{kind.label} is disconnected. Its requests can be answered only in its own terminal.")
