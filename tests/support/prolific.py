"""A local stand-in for Prolific's API, which can throttle, stall and lose its replies."""

import json
import re
import secrets
import threading
import time
from collections import defaultdict
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

TOKEN = "test-token"
PAGE = 20
REQUIRED = {
    *("name", "description", "external_study_url", "prolific_id_option", "completion_codes"),
    *("total_available_places", "estimated_completion_time", "reward"),
}


def new_id():
    return secrets.token_hex(12)


class Prolific:
    def __init__(self):
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.cents = defaultdict(int)  # Paid, by submission.
        self.faults = []  # Each is part of a path, and "429", "500", "slow" or "lost".

    @property
    def paid(self):
        return Decimal(sum(self.cents.values())) / 100

    def accept(self, study_id, participant=None):
        """Someone takes a place. Returns the parameters of their link."""
        row = {"id": new_id(), "participant": participant or new_id(), "study_id": study_id}
        self.submissions[row["id"]] = row | {"status": "ACTIVE", "bonus_payments": []}
        return {"PROLIFIC_PID": row["participant"], "STUDY_ID": study_id, "SESSION_ID": row["id"]}

    def hand_in(self, submission, code):
        row = self.submissions[submission]
        actions = {
            c["code"]: c["actions"] for c in self.studies[row["study_id"]]["completion_codes"]
        }
        returned = actions[code][0]["action"] == "REQUEST_RETURN"
        row["status"] = "RETURNED" if returned else "AWAITING REVIEW"

    def answer(self, method, path, query, body):
        match method, path.strip("/").split("/"):
            case "POST", ["studies"] if body.keys() >= REQUIRED and type(body["reward"]) is int:
                study = body | {"id": new_id(), "status": "UNPUBLISHED"}
                return 201, self.studies.setdefault(study["id"], study)
            case "GET", ["studies"]:
                return self.page(list(self.studies.values()), query)
            case "GET" | "PATCH", ["studies", key]:
                self.studies[key].update(body)
                return 200, self.studies[key]
            case "POST", ["studies", key, "transition"]:
                self.studies[key]["status"] = "PAUSED" if body["action"] == "PAUSE" else "ACTIVE"
                return 200, self.studies[key]
            case "GET", ["submissions"]:
                rows = [
                    row for row in self.submissions.values() if row["study_id"] == query["study"]
                ]
                return self.page(
                    [{"id": row["id"], "status": row["status"]} for row in rows], query
                )
            case "GET", ["submissions", key] if key in self.submissions:
                return 200, self.submissions[key]
            case "POST", ["submissions", key, "transition"] if body == {"action": "APPROVE"}:
                row = self.submissions[key]
                if row["status"] == "AWAITING REVIEW":
                    row["status"] = "APPROVED"
                    self.cents[key] += self.studies[row["study_id"]]["reward"]
                return (200, row) if row["status"] == "APPROVED" else (400, {"error": key})
            case "POST", ["submissions", "bonus-payments"]:
                lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
                if len(lines) > 200 or any(key not in self.submissions for key, _ in lines):
                    return 400, {"error": lines}
                self.batches[batch := new_id()] = lines
                return 201, {"id": batch}
            case "POST", ["bulk-bonus-payments", batch, "pay"]:  # Twice, it pays twice.
                for key, amount in self.batches[batch]:
                    self.cents[key] += int(Decimal(amount) * 100)
                    self.submissions[key]["bonus_payments"].append(float(amount) * 100)
                return 202, "The request to pay the bonuses has been received"
        return 400, {"error": f"No {path}"}

    def page(self, rows, query):
        start = (int(query.get("page", 1)) - 1) * PAGE
        if start and start >= len(rows):
            return 404, {"error": "Invalid page"}
        more = "next" if start + PAGE < len(rows) else None
        return 200, {"results": rows[start : start + PAGE], "_links": {"next": {"href": more}}}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        prolific, url = self.server.prolific, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        line = f"{self.command} {url.path}"
        fault = next((one for one in prolific.faults if re.search(one[0], line)), None)
        kind = prolific.faults.pop(prolific.faults.index(fault))[1] if fault else ""
        if self.headers["authorization"] != f"Token {TOKEN}":
            status, reply = 401, {"error": "No token"}
        elif kind.isdigit():
            status, reply = int(kind), {"error": "Not now"}
        else:
            status, reply = prolific.answer(
                self.command, url.path, dict(parse_qsl(url.query)), body
            )
        if kind in ("slow", "lost"):  # It has acted, but nobody hears of it.
            time.sleep(2.5 * (kind == "slow"))
            return
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *args):
        pass


@pytest.fixture
def prolific(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.prolific = Prolific()
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    monkeypatch.setenv("WIZARDLAB_PROLIFIC_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("WIZARDLAB_PROLIFIC_SECONDS", "2")
    yield server.prolific
    server.shutdown()
    server.server_close()
