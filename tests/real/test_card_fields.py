"""Every field of a permission or form in OpenCode's own OpenAPI documents is on the card, or is listed here."""

import re

from django.utils.html import strip_tags

from inbox.events import EntrySeen
from inbox.sources.opencode.v1 import objects as objects1
from inbox.sources.opencode.v2 import objects as objects2

pytest_plugins = ["tests.world"]

NOT_SHOWN = {
    "id": "It names the request or its call, and means nothing to a person.",
    "sessionID": "The card shows the session's title, and the path to it.",
    "messageID": "It names the call, whose whole input the card shows.",
    "callID": "It names the call, whose whole input the card shows.",
    "type": "It chooses the control that is drawn.",
    "multiple": "It chooses the control that is drawn.",
    "custom": "It chooses whether there is a box for an own answer.",
    "hidden": "A hidden field has no control. Its default is shown, since it is sent.",
    "required": "It is the word Required, and is checked.",
    "when": "The field is shown only while its conditions hold.",
    "key": "It stands in for a missing title and description.",
    "value": "An option is shown by its label.",
    "always": "Always shows these patterns before it saves them.",
    "save": "Always shows these patterns before it saves them.",
}


class Example:
    """A value with every field that a schema allows. Each field that should be shown holds a mark of its own."""

    def __init__(self, document):
        self.schemas = document["components"]["schemas"]
        self.marks = {}

    def mark(self, place, make):
        mark = make(1000 + len(self.marks))
        if not NOT_SHOWN.keys() & set(place):
            self.marks[str(mark)] = ".".join(place)
        return mark

    def resolved(self, schema):
        return self.resolved(self.schemas[schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema

    def of(self, schema, place):
        schema = self.resolved(schema)
        if "anyOf" in schema:
            return self.of(schema["anyOf"][0], place)
        if "enum" in schema:
            return self.mark(place, lambda number: schema["enum"][0])
        match schema["type"]:
            case "object":
                fields = (
                    {f"new_in_{place[-1]}": {"type": "string"}} if len(place) < 3 and place[-1] != "options" else {}
                )
                fields = schema.get("properties", {}) | ({} if place[-1] in ("tool", "source") else fields)
                return {name: self.of(field, (*place, name)) for name, field in fields.items()}
            case "array":
                items = self.resolved(schema["items"])
                return [self.of(kind, place) for kind in items.get("anyOf", [items])]
            case "boolean":
                assert place[-1] in (*NOT_SHOWN, "default"), f"Say how {place} is shown."
                return place[-1] in ("custom", "default")
            case "string":
                return self.mark(place, lambda number: f"mark{number}")
        return self.mark(place, lambda number: number)


def test_every_field_is_shown_or_has_a_reason_not_to_be(oc, world):
    objects, path, names = {
        1: (objects1, "/doc", {"permission": "PermissionRequest", "form": "QuestionRequest"}),
        2: (objects2, "/openapi.json", {"permission": "Permission.Request", "form": "Form.Info"}),
    }[oc.major]
    document = oc.api("GET", path)
    for kind, name in names.items():
        example = Example(document)
        [request] = getattr(objects, kind)(example.of({"$ref": name}, (kind,)) | {"sessionID": kind})
        request.id = kind
        world.start(kind)
        if request.call:
            world.tell(EntrySeen(session=kind, key=request.call, kind="call", status="running", name="tool", input={}))
        world.tell(request)

        card = world.browser().get(f"/inbox/{kind}/").text
        in_boxes = " ".join(re.findall(r'\s(?:placeholder|value)="([^"]*)', card))
        shown = f"{strip_tags(card)} {in_boxes}"
        assert len(example.marks) > 3
        assert [place for mark, place in example.marks.items() if mark not in shown] == []
