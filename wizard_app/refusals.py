lazy from django.utils.functional import _StrOrPromise


class Refused(Exception):
    """A participant may not do this. `reason` is translated when it is shown."""

    def __init__(self, code: str, reason: _StrOrPromise, **values: object) -> None:
        super().__init__(code)
        self.code, self._reason, self.values = code, reason, values

    @property
    def reason(self) -> str:
        return str(self._reason) % self.values
