"""Nothing that a request will do is missing from its card."""

from inbox.calls import FileChange
from inbox.events import Question, RequestSeen
from inbox.models import InboxItem
from inbox.sources.opencode import tool_calls

pytest_plugins = ["tests.world"]


def test_two_changes_to_one_path_both_stay():
    patch = "*** Update File: .env\n*** Move to: notes\n*** Update File: draft\n*** Move to: notes\n*** Add File: notes"
    reported = [FileChange(path="/shop/notes", diff=f"+{number}") for number in range(3)]

    files = tool_calls.describe("patch", {"patchText": patch}, {}).with_files(reported, "/shop").files

    assert [(file.summary, file.diff) for file in files] == [
        (".env → notes", "+0"),
        ("draft → notes", "+1"),
        ("notes", "+2"),
    ]


def test_permissions_that_waited_through_an_upgrade_are_described_anew(world):
    world.start("a")
    world.call("a", "script", name="execute", input={"code": "dropBoth()"})
    drops = [
        RequestSeen(
            session="a",
            id=table,
            kind="permission",
            call="script",
            action="db_drop",
            **tool_calls.permission_fields("db_drop", {"input": {"table": table}}),
        )
        for table in ("tmp_import", "customers")
    ]
    world.tell(*drops)
    fresh = list(InboxItem.objects.order_by("id").values("detail", "summary", "fingerprint", "ready", "created_at"))
    released = {"action": "db_drop", "resources": ["*"], "always": [], "diff": "", "tool": "execute", "inside": False}
    InboxItem.objects.update(detail=released | {"input": {"code": "dropBoth()"}}, summary="execute", fingerprint="same")

    world.tell(*drops)

    assert list(InboxItem.objects.order_by("id").values(*fresh[0])) == fresh


def test_a_form_that_waited_through_an_upgrade_gains_its_message(world):
    world.start("a")
    warning = "This deletes 4,200 rows."
    form = RequestSeen(session="a", id="form", kind="question", questions=[Question(text="confirm")], message=warning)
    world.tell(form)
    InboxItem.objects.update(detail={"questions": world.item("form").detail["questions"]})

    world.tell(form)

    assert world.item("form").detail["message"] == warning


def test_a_patch_that_waited_through_an_upgrade_gains_its_move(world):
    arguments = {"patchText": "*** Update File: cart.py\n*** Move to: hook"}
    request = RequestSeen(session="a", id="patch", kind="permission", call="call", action="edit")
    world.start("a")
    world.call("a", "call", name="patch", input=arguments)
    world.tell(request)
    InboxItem.objects.update(detail={"action": "edit", "tool": "patch", "input": arguments})

    world.call("a", "call", name="patch", input=arguments, description=tool_calls.describe("patch", arguments, {}))
    world.tell(request)

    assert world.item("patch").summary == "patch cart.py → hook"
