"""The few queries that every turn and arrival makes, as SQL that is built once.

Building a query costs Django several times what running it does. Values still go through the
fields' own conversions, so the rows are those that the ORM would read and write.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from django.db import connections
from django.db.models import Field, Model


def _fields(model: type[Model], names: Sequence[str]) -> list[Field[Any, Any]]:
    by_name = {name: f for f in model._meta.fields for name in (f.name, f.attname)}
    return [by_name[name] for name in names]


def _columns(fields: Sequence[Field[Any, Any]], pattern: str = '"{}"') -> list[str]:
    return [pattern.format(field.column) for field in fields]


def _run(sql: str, fields: Sequence[Field[Any, Any]], values: Sequence[Any]) -> Any:
    connection = connections["default"]
    cursor = connection.cursor()
    prepared = [
        f.get_db_prep_save(value, connection) for f, value in zip(fields, values, strict=True)
    ]
    cursor.execute(sql, prepared)
    return cursor


class Select[Row: Model]:
    """The rows whose `by` fields equal the arguments, in the order stored."""

    def __init__(
        self, model: type[Row], *by: str, without: Sequence[str] = (), lock: bool = False
    ) -> None:
        self.model, self.by, self.without, self.lock = model, by, without, lock

    @functools.cached_property
    def _plan(self) -> tuple[str, Any, list[str], list[tuple[int, Callable[..., Any], Any]]]:
        connection, meta = connections["default"], self.model._meta
        read = [field for field in meta.fields if field.name not in self.without]
        by = _fields(self.model, self.by)
        sql = (
            f'SELECT {", ".join(_columns(read))} FROM "{meta.db_table}" '
            f"WHERE {' AND '.join(_columns(by, _EQUALS))} ORDER BY 1"
        )
        if self.lock and connection.features.has_select_for_update:
            sql += " FOR NO KEY UPDATE"
        converters = [
            (place, convert, column)
            for place, field in enumerate(read)
            for column in [field.get_col(meta.db_table)]
            for convert in (
                *connection.ops.get_db_converters(column),
                *column.get_db_converters(connection),
            )
        ]
        return sql, by, [field.attname for field in read], converters

    def __call__(self, *values: Any) -> list[Row]:
        sql, by, names, converters = self._plan
        connection, found = connections["default"], []
        for row in map(list, _run(sql, by, values).fetchall()):
            for place, convert, column in converters:
                row[place] = convert(row[place], column, connection)
            found.append(self.model.from_db("default", names, row))
        return found

    def one(self, *values: Any) -> Row:
        for row in self(*values):
            return row
        raise self.model.DoesNotExist  # type: ignore[attr-defined]


_EQUALS = '"{}" = %s'


@functools.cache
def _insert(model: type[Model], count: int, end: str) -> tuple[str, list[Field[Any, Any]]]:
    meta = model._meta
    fields = [field for field in meta.fields if field is not meta.auto_field]
    row = f"({', '.join(['%s'] * len(fields))})"
    return (
        f'INSERT INTO "{meta.db_table}" ({", ".join(_columns(fields))}) '
        f"VALUES {', '.join([row] * count)} {end}"
    ), fields


def _add(some: Sequence[Model], end: str) -> Any:
    sql, fields = _insert(type(some[0]), len(some), end)
    return _run(sql, fields * len(some), [getattr(r, f.attname) for r in some for f in fields])


def insert[Row: Model](row: Row) -> Row:
    [(key,)] = _add([row], f'RETURNING "{row._meta.pk.column}"').fetchall()
    row.pk, row._state.adding, row._state.db = row.pk or key, False, "default"
    return row


def insert_all(few: Sequence[Model], *, unless_there: bool = False) -> None:
    """In one statement, and in this order. They are not given their keys."""
    if few:
        _add(few, "ON CONFLICT DO NOTHING" * unless_there)


@functools.cache
def _update(model: type[Model], names: tuple[str, ...], by: tuple[str, ...]) -> tuple[str, Any]:
    changed, keys = _fields(model, names), _fields(model, by)
    return (
        f'UPDATE "{model._meta.db_table}" SET {", ".join(_columns(changed, _EQUALS))} '
        f"WHERE {' AND '.join(_columns(keys, _EQUALS))}"
    ), [*changed, *keys]


def update(model: type[Model], values: dict[str, Any], **where: Any) -> bool:
    """Whether a row matched."""
    sql, fields = _update(model, tuple(values), tuple(where))
    plain = [one.pk if isinstance(one, Model) else one for one in values.values()]
    return bool(_run(sql, fields, [*plain, *where.values()]).rowcount)
