"""The common settings as fields, and any other as TOML."""

from typing import Any

from django import forms

from evaluation.measures import BY_NAME
from inference.errors import InputError
from wizard_app.studies import config, corpora, wizards
from wizard_app.studies.models import Study


def _pairs(names: Any) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def _wizards() -> list[tuple[str, str]]:
    return [(config.HUMAN, "People"), *((name, f"Model: {name}") for name in wizards.names())]


class Lines(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 3}), **options)

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class SettingsForm(forms.Form):
    def values(self) -> dict[str, Any]:
        raise NotImplementedError


class TomlForm(SettingsForm):
    toml = forms.CharField(
        label="Settings, as TOML", widget=forms.Textarea({"rows": 20, "class": "code"})
    )

    def values(self) -> dict[str, Any]:
        return config.parse_toml(self.cleaned_data["toml"])


class CommonForm(SettingsForm):
    name = forms.CharField(max_length=80, help_text="For you and the command line.")
    title = forms.CharField(required=False, help_text="What participants see. Optional.")
    language = forms.ChoiceField(
        choices=[("en", "English"), ("ja", "Japanese"), ("zh", "Chinese")], initial="en"
    )
    reward = forms.DecimalField(
        required=False, min_value=0, help_text="For each dialogue. Leave it empty for volunteers."
    )
    currency = forms.CharField(initial="USD", max_length=3)
    budget = forms.DecimalField(required=False, min_value=0, help_text="A cap on pay. Optional.")
    more = forms.CharField(
        label="Other settings, as TOML",
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "code", "placeholder": 'contact = "…"'}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        last = [name for name in CommonForm.base_fields if name not in ("name", "title")]
        self.order_fields([name for name in self.fields if name not in last])

    def values(self) -> dict[str, Any]:
        values = {name: one for name, one in self.cleaned_data.items() if one is not None}
        more = config.parse_toml(values.pop("more"))
        values["currency"] = values["currency"].upper()
        for name in more.keys() & set(self.changed_data):
            if str(more[name]) != str(values.get(name)):
                raise InputError(f"`{name}` has one value in its field, and another in the TOML.")
        return values | more


class DialogueForm(CommonForm):
    corpus = forms.ChoiceField(choices=lambda: _pairs(corpora.names()), initial=config.SAMPLE)
    min_turns = forms.IntegerField(label="Turns each, at least", initial=5, min_value=1)
    topics = Lines(help_text="One article title a line. Empty, they come from the corpus.")
    unseen_topics = Lines(help_text="Topics to keep out of training. Optional.")


class StudyForm(DialogueForm):
    field_order = ["name", "title", "wizard"]
    wizard = forms.ChoiceField(choices=_wizards, initial=config.HUMAN)


class MeasuresForm(CommonForm):
    measures = forms.MultipleChoiceField(
        choices=_pairs(BY_NAME),
        initial=list(BY_NAME),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Add your own as <code>own_measures</code> in the TOML below.",
    )
    primary = forms.ChoiceField(
        label="Primary measure", choices=_pairs(BY_NAME), initial="engagement"
    )


class RoundForm(MeasuresForm, DialogueForm):
    field_order = ["name", "title", "systems", "tolerance", "looks", "measures", "primary"]
    systems = forms.MultipleChoiceField(choices=_wizards, widget=forms.CheckboxSelectMultiple)
    tolerance = forms.FloatField(
        initial=0.25, help_text="The least gap that matters, in points on the scale of 1 to 5."
    )
    looks = forms.TypedChoiceField(
        label="Size",
        coerce=int,
        initial=10,
        choices=[(10, "Stop early, at planned looks"), (1, "Fixed")],
    )
    wizard_hourly = forms.DecimalField(
        label="Human Wizards' pay", required=False, min_value=0, help_text="For an hour on duty."
    )


class JudgingForm(MeasuresForm):
    field_order = ["name", "title", "rate", "unit"]
    rate = forms.ChoiceField(
        label="Dialogues of",
        choices=lambda: _pairs(
            Study.objects.filter(is_demo=False)
            .exclude(kind=Study.Kind.JUDGING)
            .values_list("name", flat=True)
        ),
    )
    unit = forms.ChoiceField(
        label="Raters see",
        initial="dialogue",
        choices=[("dialogue", "A dialogue"), ("turn", "A turn"), ("pair", "Two side by side")],
    )
    ratings_per_item = forms.IntegerField(initial=3, min_value=1)
    items_per_person = forms.IntegerField(initial=10, min_value=1)
