"""Input used to be stored at any depth. What lies too deep becomes a string, as it now does when it arrives."""

import json
import re
from typing import Any

from django.db import migrations, models
from django.db.models import Value
from django.db.models.functions import Cast, Length, Replace

# Copied from `inbox.limits` and `inbox.lib.nesting`, which are free to change.
DEEPEST = 100
NEXT_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])')


def flatten(text: str) -> str:
    pieces = []
    depth = position = copied = 0
    while match := NEXT_BRACKET.match(text, position):
        position = match.end()
        opens = match[1] in "[{"
        if opens and depth == DEEPEST:
            pieces.append(text[copied : match.start(1)])
            copied = match.start(1)
        elif not opens and depth == DEEPEST + 1:
            pieces.append(json.dumps(text[copied:position]))
            copied = position
        depth += 1 if opens else -1
    return "".join([*pieces, text[copied:]])


def flatten_deep_input(apps: Any, schema_editor: Any) -> None:
    for model, field in (("InboxItem", "detail"), ("Entry", "input")):
        rows = apps.get_model("inbox", model).objects
        # Read as text, since parsing it is what fails.
        text = Cast(field, models.TextField())
        brackets = Length(text) - Length(Replace(Replace(text, Value("[")), Value("{")))
        # The length alone rules out most rows, and is quicker to find.
        long_enough = rows.annotate(raw=text).alias(length=Length(text)).filter(length__gt=2 * DEEPEST)
        suspects = long_enough.alias(brackets=brackets).filter(brackets__gt=DEEPEST).values_list("id", "raw")
        flattened = [(id, flat) for id, raw in suspects.iterator() if (flat := flatten(raw)) != raw]
        for id, flat in flattened:
            rows.filter(id=id).update(**{field: json.loads(flat)})


class Migration(migrations.Migration):
    step = "Checking the stored tool calls"

    dependencies = [("inbox", "0010_policies_grants_and_budgets")]

    operations = [migrations.RunPython(flatten_deep_input)]
