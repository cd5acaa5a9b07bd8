"""Reads and writes whole rows in raw SQL, for the paths that every event takes.

The ORM would compile the same wide statement for each batch, and check each value on its way, which is most of a
batch's cost: `upsert` writes 100 sessions in 3.6 ms, and the ORM in 27. These functions give and take ordinary model
instances.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection
from django.db.models import JSONField, Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


def where(model: type[M], condition: str, *values: Any) -> list[M]:
    """`condition` is SQL of our own, with a `%s` for each value."""
    return _instances(model, _fetch(_select(model) + condition, values))


def one_with_related(model: type[M], relations: tuple[str, ...], condition: str, *values: Any) -> M | None:
    """Like `select_related(*relations)`, for a condition that at most one row meets."""
    found = _fetch(_select(model, relations) + condition, values)
    if not found:
        return None
    cells = iter(found[0])

    def take(owner: type[Model]) -> Any:
        return _instances(owner, [list(islice(cells, len(owner._meta.concrete_fields)))])[0]

    row = take(model)
    for name in relations:
        related = take(_foreign_key(model, name).related_model)
        setattr(row, name, None if related.pk is None else related)
    return row


def having(model: type[M], column: str, values: Collection[str], also: str = "true") -> list[M]:
    """The rows whose column holds one of these values, and that meet the SQL condition `also`."""
    if not values:
        return []
    # All values go in one parameter. A SQLite connection keeps 128 compiled statements, and long ones take much memory.
    if connection.vendor == "sqlite":
        return where(model, f"{column} IN (SELECT value FROM json_each(%s)) AND {also}", _encode(list(values)))
    return where(model, f"{column} = ANY(%s) AND {also}", list(values))


def upsert(model: type[Model], rows: Collection[Model]) -> None:
    """Inserts each row, or replaces the one with the same value in the model's one unique field."""
    statement, values = _upsert(model)
    with connection.cursor() as cursor:
        cursor.executemany(statement, [values(row) for row in rows])


_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _fetch(statement: str, values: Sequence[Any]) -> list[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def _instances(model: type[M], found: Iterable[Sequence[Any]]) -> list[M]:
    names, json_names = _field_names(model)
    rows = []
    for cells in found:
        # Skips `__init__`, which would set each field one by one and send two signals.
        row = model.__new__(model)
        state = ModelState()
        state.adding = False
        state.db = connection.alias
        fields: dict[str, Any] = dict(zip(names, cells, strict=True), _state=state)
        row.__dict__ = fields
        for name in json_names:
            fields[name] = fields[name] and _decode(fields[name])[0]
        rows.append(row)
    return rows


def _foreign_key(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


@cache
def _field_names(model: type[Model]) -> tuple[list[str], list[str]]:
    """The names of all its fields, and of those that hold JSON."""
    fields = model._meta.concrete_fields
    return [field.attname for field in fields], [field.attname for field in fields if isinstance(field, JSONField)]


@cache
def _select(model: type[Model], relations: tuple[str, ...] = ()) -> str:
    """The statement up to its condition."""
    models = [model]
    tables = model._meta.db_table
    for name in relations:
        key = _foreign_key(model, name)
        models.append(key.related_model)
        table = key.related_model._meta.db_table
        tables += f" LEFT JOIN {table} ON {table}.{key.target_field.column} = {model._meta.db_table}.{key.column}"
    columns = [f'{each._meta.db_table}."{field.column}"' for each in models for field in each._meta.concrete_fields]
    return f"SELECT {', '.join(columns)} FROM {tables} WHERE "


@cache
def _upsert(model: type[Model]) -> tuple[str, Callable[[Model], list]]:
    """The statement, and a function that gives its parameters for one row."""
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    fields.sort(key=lambda field: not field.unique)
    columns = [f'"{field.column}"' for field in fields]
    statement = (
        f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        f" ON CONFLICT ({columns[0]}) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns[1:])}"
    )
    read = attrgetter(*(field.attname for field in fields))
    json_indexes = [index for index, field in enumerate(fields) if isinstance(field, JSONField)]

    def values(row: Model) -> list:
        cells = list(read(row))
        for index in json_indexes:
            cells[index] = _encode(cells[index])
        return cells

    return statement, values
