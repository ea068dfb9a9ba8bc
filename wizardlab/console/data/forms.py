"""The filters of the list of dialogues, and the export form that adds to them."""

from typing import Any

from django import forms

from inference.formats import FORMATS, WRITERS
from wizardlab.exchange.exporting import Order
from wizardlab.exchange.selecting import Selection


def _box(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class FilterForm(forms.Form):
    search = forms.CharField(
        label="Text in the topic or a message",
        required=False,
        max_length=200,
        widget=forms.SearchInput,
    )
    system = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"placeholder": "Any"})
    )
    min_rating = forms.FloatField(label="Lowest score", required=False)
    measure = forms.CharField(
        label="On the measure",
        required=False,
        max_length=80,
        widget=forms.TextInput({"placeholder": "engagement"}),
    )
    since = _day("From (UTC)")
    until = _day("To (UTC)")
    complete = _box("Completed")
    approved = _box("Approved")
    released = _box("With consent to release")

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}

    def selection(self, **more: Any) -> Selection:
        given = self.given()
        systems = [given["system"]] if "system" in given else []
        return Selection.model_validate(given | {"system": systems} | more)


class ExportForm(FilterForm):
    format = forms.ChoiceField(
        choices=[(name, f"{name}: {FORMATS[name].summary}") for name in WRITERS]
    )
    simulated = _box("Simulated dialogues")
    demo = _box("Staff previews")
    rejected = _box("Rejected work")
    split = forms.ChoiceField(
        required=False, choices=[("", "All"), *((p, p) for p in ("train", "valid", "test"))]
    )
    seed = forms.IntegerField(required=False, widget=forms.NumberInput({"placeholder": "0"}))
    hold_out = forms.FloatField(
        label="Share of topics unseen", required=False, min_value=0, max_value=1
    )
    knowledge = forms.ChoiceField(
        label="Knowledge in messages",
        required=False,
        choices=[("picked", "The picked sentence"), ("panel", "The panel"), ("none", "None")],
    )
    licence = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"placeholder": "cc-by-4.0"})
    )
    attribution = forms.CharField(required=False, max_length=2000)
    unmasked = _box("Keep e-mail addresses, phone numbers and ids in the text. This is logged.")

    def order(self) -> Order:
        return Order.model_validate(self.given() | {"selection": self.selection()})
