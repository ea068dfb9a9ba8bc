"""Prolific's API. Its errors never hold a URL or a reply's ids, since they are shown and logged."""

import functools
import os
import re
import time
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import httpx

from inference.errors import InputError

Json = dict[str, Any]
LONGEST_PAUSE = 60
_ID = re.compile(r"\b[0-9a-f]{24}\b")


class ProlificError(InputError):
    """It is not known whether Prolific acted."""


class Rejected(ProlificError):
    """Prolific certainly did not act."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def token() -> str:
    return os.environ.get("PROLIFIC_TOKEN", "").strip()


@functools.cache
def _http() -> httpx.Client:
    return httpx.Client()


class Client:
    def __init__(self, tries: int = 5, seconds: float | None = None) -> None:
        if not token():
            raise InputError("Set PROLIFIC_TOKEN to an API token from your Prolific account.")
        self.root = os.environ.get("WIZARDLAB_PROLIFIC_URL", "https://api.prolific.com/api/v1/")
        self.tries = tries
        self.seconds = seconds or float(os.environ.get("WIZARDLAB_PROLIFIC_SECONDS", 30))

    def _once(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Token {token()}"}
        try:
            return _http().request(
                method, self.root + path, headers=headers, timeout=self.seconds, **options
            )
        except httpx.ConnectError, httpx.ConnectTimeout:
            raise Rejected("Prolific cannot be reached.") from None
        except httpx.HTTPError as error:
            raise ProlificError(f"Prolific's reply was lost ({type(error).__name__}).") from None

    def _repeating(self, method: str, path: str, **options: Any) -> Json:
        """Only for calls that do no harm when made twice."""
        for attempt in range(self.tries - 1):
            pause = 0.5 * 2**attempt
            try:
                response = self._once(method, path, **options)
            except ProlificError:
                pass
            else:
                if response.status_code != 429 and not response.is_server_error:
                    return _body(response)
                asked = response.headers.get("retry-after", "")
                pause = int(asked) if asked.isdigit() else pause
            time.sleep(min(pause, LONGEST_PAUSE))
        return _body(self._once(method, path, **options))

    def _pages(self, path: str, **parameters: str) -> Iterator[Json]:
        seen: set[str] = set()
        for page in range(1, 10_000):
            try:
                query = {**parameters, "page": page, "page_size": 100}
                body = self._repeating("GET", path, params=query)
            except Rejected as error:
                if page > 1 and error.status == 404:  # Past the end.
                    return
                raise
            fresh = [row for row in body["results"] if row["id"] not in seen]
            seen.update(row["id"] for row in fresh)
            yield from fresh
            if not fresh or ("_links" in body and not (body["_links"]["next"] or {}).get("href")):
                return

    def studies(self) -> Iterator[Json]:
        return self._pages("studies/")

    def study(self, study_id: str) -> Json:
        return self._repeating("GET", f"studies/{study_id}/")

    def create_study(self, fields: Json) -> Json:
        return _body(self._once("POST", "studies/", json=fields))

    def transition_study(self, study_id: str, action: str) -> None:
        _body(self._once("POST", f"studies/{study_id}/transition/", json={"action": action}))

    def set_places(self, study_id: str, total: int) -> None:
        self._repeating("PATCH", f"studies/{study_id}/", json={"total_available_places": total})

    def submissions(self, study_id: str) -> Iterator[Json]:
        return self._pages("submissions/", study=study_id)

    def submission(self, submission_id: str) -> Json:
        return self._repeating("GET", f"submissions/{quote(submission_id, safe='')}/")

    def approve(self, submission_id: str) -> None:
        path = f"submissions/{quote(submission_id, safe='')}/transition/"
        self._repeating("POST", path, json={"action": "APPROVE"})

    def set_up_bonuses(self, study_id: str, amounts: Mapping[str, Decimal]) -> str:
        """This pays nothing. The amounts are in pounds or dollars, not in cents."""
        lines = "\n".join(f"{submission},{amount:.2f}" for submission, amount in amounts.items())
        fields = {"study_id": study_id, "csv_bonuses": lines}
        return str(self._repeating("POST", "submissions/bonus-payments/", json=fields)["id"])

    def pay_bonuses(self, batch: str) -> None:
        """Made twice, this call pays twice."""
        _check(self._once("POST", f"bulk-bonus-payments/{batch}/pay/"))


def _check(response: httpx.Response) -> None:
    status = response.status_code
    if not response.is_success:
        message = f"Prolific answered {status}: {_ID.sub('[id]', response.text)[:300]}"
        certain = response.is_client_error and status != 408
        raise Rejected(message, status) if certain else ProlificError(message)


def _body(response: httpx.Response) -> Json:
    _check(response)
    try:
        body: Json = response.json()
    except ValueError:
        raise ProlificError("Prolific's reply is not JSON.") from None
    return body
