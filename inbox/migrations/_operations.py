"""Operations for the large tables. On SQLite, Django's own would copy the whole table, and build its indexes again.

`makemigrations` writes Django's, so replace them by hand. Migrations rely on these, so what they do must not change.
"""

from typing import Any

from django.db import migrations


class AddColumn(migrations.AddField):
    """`AddField` for a plain column with a constant default, in a time that does not depend on the table's size.

    On SQLite the column keeps its default in the schema. It gets no `CHECK`, since SQLite would read every row for it.
    """

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, from_state, to_state)
            return
        model = to_state.apps.get_model(app_label, self.model_name)
        field = model._meta.get_field(self.name)
        if field.is_relation or field.unique or field.db_index:
            raise ValueError(f"{self.name} is not a plain column. Add its index or constraint separately.")
        table = schema_editor.quote_name(model._meta.db_table)
        column = schema_editor.quote_name(field.column)
        kind = field.db_type(schema_editor.connection)
        null = "NULL" if field.null else "NOT NULL"
        default = schema_editor.quote_value(schema_editor.effective_default(field))
        schema_editor.execute(f"ALTER TABLE {table} ADD COLUMN {column} {kind} {null} DEFAULT {default}", None)


class AlterDefault(migrations.AlterField):
    """`AlterField` for a change to what only Django knows of a field: its default, or its choices."""

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        pass
