import json
import logging
import sys

from wizardlab.operations.logs import Formatter


def line(message, *args, **more):
    record = logging.makeLogRecord({"msg": message, "args": args, "levelname": "ERROR", **more})
    return Formatter().format(record)


def test_a_failure_is_logged_by_its_place_and_kind_without_what_it_quotes():
    try:
        raise ValueError("my secret " + "message")
    except ValueError as error:
        logged = line("It failed: %r", error, exc_info=sys.exc_info())
    assert "secret" not in logged
    assert json.loads(logged)["error"] == "ValueError"
    assert "test_logs.py" in json.loads(logged)["traceback"][0]


def test_the_private_part_of_a_link_is_left_out():
    for path in ("/lab/s/abc123/?PROLIFIC_PID=abc123", "/v/abc123/", "/sign-in/abc123/"):
        assert "abc123" not in line("Internal Server Error: %s", path)
