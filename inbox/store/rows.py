"""Reads and writes whole rows in raw SQL, for the paths that every event takes.

The ORM would compile the same wide statement for each batch, and check each value on its way, which is most of a
batch's cost: `upsert` writes 100 sessions in 3.6 ms, and the ORM in 27. These functions give and take ordinary model
instances.
"""

import json
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Field, JSONField, Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)
# A row's values as the database has them, in the order of its model's fields.
Cells = Sequence[Any]


def where(model: type[M], condition: str, *values: Any, defer: tuple[str, ...] = ()) -> list[M]:
    """`condition` is SQL of our own, with a `%s` for each value. A field in `defer` is read when it is first used."""
    return _instances(model, _fetch(_select(model, defer=defer) + condition, values), defer)


def count(model: type[Model], condition: str, *values: Any) -> int:
    return _fetch(f"SELECT COUNT(*) FROM {model._meta.db_table} WHERE {condition}", values)[0][0]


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
    return _instances(model, _fetch_having(_select(model), column, values, also))


def columns_having(
    model: type[Model], names: Sequence[str], column: str, values: Collection[str], also: str = "true"
) -> list[tuple]:
    """Like `having`, but gives only the named columns."""
    return _fetch_having(f"SELECT {', '.join(names)} FROM {model._meta.db_table} WHERE ", column, values, also)


def having_with_cells(model: type[M], column: str, values: Collection[str]) -> list[tuple[M, Cells]]:
    """Like `having`. With each row comes what `update` needs to tell its changes."""
    found = _fetch_having(_select(model), column, values, "true")
    return list(zip(_instances(model, found), found, strict=True))


def new(model: type[M], **values: Any) -> M:
    """Like `model(**values)`, in a fifth of the time. A foreign key is given as its column."""
    constants, factories = _defaults(model)
    row = model.__new__(model)
    row.__dict__ = {**constants, **{name: make() for name, make in factories}, **values, "_state": ModelState()}
    return row


def upsert(model: type[Model], rows: Collection[Model]) -> None:
    """Inserts each row, or replaces the one with the same value in the model's one unique field."""
    statement, parameters = _upsert(model)
    cells_of = _cell_reader(model)
    with connection.cursor() as cursor:
        cursor.executemany(statement, [parameters(cells_of(row)) for row in rows])


def update(model: type[Model], rows: Collection[Model], stored: Collection[Cells]) -> None:
    """Writes only the columns in which some row differs from its stored cells, and so leaves most indexes alone."""
    fields = model._meta.concrete_fields
    current = list(map(_cell_reader(model), rows))
    columns = zip(zip(*current, strict=True), zip(*stored, strict=True), strict=True)
    changed = [index for index, (new, old) in enumerate(columns) if new != old]
    if not changed:
        return
    key = _unique_index(model)
    assignments = ", ".join(f'"{fields[index].column}" = %s' for index in changed)
    statement = f'UPDATE {model._meta.db_table} SET {assignments} WHERE "{fields[key].column}" = %s'
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(map(itemgetter(*changed, key), current)))


_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _fetch(statement: str, values: Sequence[Any]) -> list[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def _fetch_having(select: str, column: str, values: Collection[str], also: str) -> list[tuple]:
    if not values:
        return []
    # All values go in one parameter. A SQLite connection keeps 128 compiled statements, and long ones take much memory.
    if connection.vendor == "sqlite":
        return _fetch(f"{select}{column} IN (SELECT value FROM json_each(%s)) AND {also}", [_encode(list(values))])
    return _fetch(f"{select}{column} = ANY(%s) AND {also}", [list(values)])


def _instances(model: type[M], found: Sequence[Cells], defer: tuple[str, ...] = ()) -> list[M]:
    if not found:
        return []
    names, json_names = _field_names(model, defer)
    alias = connection.alias
    rows = []
    for cells in found:
        # Skips `__init__`, which would set each field one by one and send two signals.
        row = model.__new__(model)
        state = ModelState()
        state.adding = False
        state.db = alias
        fields: dict[str, Any] = dict(zip(names, cells, strict=True), _state=state)
        row.__dict__ = fields
        for name in json_names:
            text = fields[name]
            # Most are empty, and need no parser.
            fields[name] = {} if text == "{}" else [] if text == "[]" else text and _decode(text)[0]
        rows.append(row)
    return rows


def _foreign_key(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


def _quoted(column: str | None) -> str:
    """SQLite would take a missing column in double quotes for a string."""
    return f"[{column}]" if connection.vendor == "sqlite" else f'"{column}"'


def _fields(model: type[Model], defer: tuple[str, ...]) -> list[Field]:
    return [field for field in model._meta.concrete_fields if field.name not in defer]


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    """Each field's default, and the functions that make those which rows must not share."""
    fields = model._meta.concrete_fields
    factories = [(field.attname, field.default) for field in fields if field.has_default() and callable(field.default)]
    return {field.attname: field.get_default() for field in fields}, factories


@cache
def _field_names(model: type[Model], defer: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The names of the fields that are read, and of those that hold JSON."""
    fields = _fields(model, defer)
    return [field.attname for field in fields], [field.attname for field in fields if isinstance(field, JSONField)]


@cache
def _select(model: type[Model], relations: tuple[str, ...] = (), defer: tuple[str, ...] = ()) -> str:
    """The statement up to its condition."""
    models = [model]
    tables = model._meta.db_table
    for name in relations:
        key = _foreign_key(model, name)
        models.append(key.related_model)
        table = key.related_model._meta.db_table
        tables += f" LEFT JOIN {table} ON {table}.{key.target_field.column} = {model._meta.db_table}.{key.column}"
    # Tables are named only where needed, since Django scans the whole text of a statement each time that it runs.
    columns = [
        f'{each._meta.db_table}."{field.column}"' if relations else _quoted(field.column)
        for each in models
        for field in _fields(each, defer)
    ]
    return f"SELECT {', '.join(columns)} FROM {tables} WHERE "


@cache
def _unique_index(model: type[Model]) -> int:
    """The place of the one unique field that we set ourselves."""
    return next(
        index for index, field in enumerate(model._meta.concrete_fields) if field.unique and not field.auto_created
    )


@cache
def _upsert(model: type[Model]) -> tuple[str, Callable[[Cells], Cells]]:
    """The statement, and a function that picks its parameters from a row's cells."""
    fields = model._meta.concrete_fields
    key = _unique_index(model)
    indexes = [key, *(index for index, field in enumerate(fields) if index != key and not field.auto_created)]
    columns = [f'"{fields[index].column}"' for index in indexes]
    statement = (
        f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        f" ON CONFLICT ({columns[0]}) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns[1:])}"
    )
    return statement, itemgetter(*indexes)


@cache
def _cell_reader(model: type[Model]) -> Callable[[Model], Cells]:
    fields = model._meta.concrete_fields
    read = attrgetter(*(field.attname for field in fields))
    json_indexes = [index for index, field in enumerate(fields) if isinstance(field, JSONField)]

    def cells_of(row: Model) -> Cells:
        cells = list(read(row))
        for index in json_indexes:
            value = cells[index]
            cells[index] = "{}" if value == {} else "[]" if value == [] else _encode(value)
        return cells

    return cells_of
