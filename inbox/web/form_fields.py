"""The fields of our forms. Each is optional: what is missing is refused by the action, in the same words as the API."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from inbox.events import storable


class TextField(forms.CharField):
    """Text as it was typed. NUL and lone surrogates, which a database refuses, become visible marks."""

    def __init__(self, strip: bool = False) -> None:
        super().__init__(required=False, strip=strip)

    def to_python(self, value: Any) -> str:
        return storable(super().to_python(value))


class KeywordField(TextField):
    """A filter's value, such as a state, in whatever case it was typed."""

    def __init__(self) -> None:
        super().__init__(strip=True)

    def to_python(self, value: Any) -> str:
        return super().to_python(value).lower()


class TextListField(forms.Field):
    """Every value that was sent under one name."""

    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> list[str]:
        return storable(list(value or ()))


class NumberField(forms.IntegerField):
    """A page number, count or id. People edit addresses, so a value that makes no sense counts as missing."""

    def __init__(self, default: int | None = None, min_value: int = 1, max_value: int = 10**15 - 1) -> None:
        super().__init__(min_value=min_value, max_value=max_value)
        self.default = default

    def clean(self, value: Any) -> int | None:
        try:
            return super().clean(value)
        except ValidationError:
            return self.default


class ServerIdField(NumberField):
    def __init__(self) -> None:
        super().__init__(min_value=0, max_value=10**9 - 1)
