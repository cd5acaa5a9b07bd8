"""Input used to be stored at any depth. What lies too deep becomes a string, as it now does when it arrives."""

import json
from typing import Any

from django.db import migrations, models
from django.db.models import Value
from django.db.models.functions import Cast, Length, Replace

from inbox import limits
from inbox.lib import nesting


def flatten_deep_input(apps: Any, schema_editor: Any) -> None:
    for model, field in (("InboxItem", "detail"), ("Entry", "input")):
        rows = apps.get_model("inbox", model).objects
        # Read as text, since parsing it is what fails.
        text = Cast(field, models.TextField())
        brackets = Length(text) - Length(Replace(Replace(text, Value("[")), Value("{")))
        suspects = rows.annotate(raw=text).alias(brackets=brackets).filter(brackets__gt=limits.JSON_DEPTH)
        too_deep = [(id, raw) for id, raw in suspects.values_list("id", "raw").iterator() if nesting.is_too_deep(raw)]
        for id, raw in too_deep:
            rows.filter(id=id).update(**{field: json.loads(nesting.flatten(raw))})


class Migration(migrations.Migration):
    dependencies = [("inbox", "0010_policies_grants_and_budgets")]

    operations = [migrations.RunPython(flatten_deep_input)]
