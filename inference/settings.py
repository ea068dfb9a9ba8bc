"""Tables of settings that name their mistakes."""

import difflib
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from inference.errors import InputError
from inference.files import explain


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_misspelt_settings(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                near = difflib.get_close_matches(key.lower(), cls.model_fields, 1)
                hint = f" Did you mean `{near[0]}`?" if near else ""
                raise ValueError(f"There is no setting `{key}`.{hint}")
        return values


def check[Checked: Section](kind: type[Checked], values: dict[str, Any]) -> Checked:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error)) from None
