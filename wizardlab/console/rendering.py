"""How Django draws every form."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates


class Field(forms.BoundField):
    """A label stands above its field, so it needs no colon."""

    def label_tag(
        self, contents: Any = None, attrs: Any = None, label_suffix: Any = None, tag: Any = None
    ) -> Any:
        return super().label_tag(contents, attrs, "", tag)


class Renderer(DjangoTemplates):
    bound_field_class = Field
