"""Input past each stated limit is refused quickly, by a program that has little memory."""

import asyncio
import gzip
import resource
import socket
import zipfile

import pytest
import time_machine
from django.contrib.auth.models import User
from django.utils import timezone
from websockets.exceptions import ConnectionClosed

from tests.site.test_sockets import arrive, next_frame
from tests.support.sites import embedded_site
from wizard_app.chat import consumers

CAP = 1_000_000_000
PASSWORD = "a long enough password"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with embedded_site(tmp_path_factory.mktemp("small")) as site:
        resource.prlimit(site.webs[0].process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        site.name, site.link = site.study(min_turns=1)
        yield site
        assert site.simulate(site.name, "--dialogues", 1)["completed"] == 1


def test_a_flood_of_frames_closes_that_socket(small):
    async def flood():
        browser, page = await arrive(small.link)
        async with await browser.socket(page) as connection:
            with pytest.raises(ConnectionClosed):
                for _ in range(10 * consumers.FRAMES_AT_ONCE):
                    await connection.send('{"type": "typing"}')
                await next_frame(connection, "ack")
            assert connection.close_code == consumers.TOO_FAST

    asyncio.run(flood())


def test_one_participant_has_only_so_many_sockets(small):
    async def hoard():
        browser, page = await arrive(small.link)
        held = [await browser.socket(page) for _ in range(consumers.MOST_SOCKETS + 1)]
        assert all(held[:-1]) and held[-1] is None
        for connection in held[:-1]:
            await connection.close()

    asyncio.run(hoard())


def test_many_people_behind_one_address_all_get_in(small):
    async def crowd():
        return await asyncio.gather(*(arrive(small.link) for _ in range(60)))

    assert len({page for _, page in asyncio.run(crowd()) if "/v/" in page}) == 60


@pytest.mark.parametrize(
    ("header", "status"), [("Content-Length: 9000000000", 413), ("Transfer-Encoding: chunked", 411)]
)
def test_a_huge_body_is_refused_before_it_is_sent(small, header, status):
    with socket.create_connection(("127.0.0.1", small.webs[0].port), timeout=10) as connection:
        connection.sendall(
            f"POST /corpora/upload/ HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(f"HTTP/1.1 {status}".encode())


def endless_line(path):
    piece = gzip.compress(b'{"title": "' + b"a" * 50_000_000)
    path.write_bytes(piece * 60)


def endless_blank_lines(path):
    path.write_bytes(gzip.compress(b"\n" * 50_000_000) * 60)


def deep_nest(path):
    path.write_text('{"title": "a", "text": ' + "[" * 200_000 + "]" * 200_000 + "}")


def swollen_document(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as part,
    ):
        for _ in range(120):
            part.write(b" " * 10_000_000)


@pytest.mark.parametrize(
    ("command", "make", "name"),
    [
        *(
            (command, make, name)
            for command in ("corpus add", "dialogues import")
            for make, name in (
                (endless_line, "a.jsonl.gz"),
                (endless_blank_lines, "a.jsonl.gz"),
                (deep_nest, "a.jsonl"),
            )
        ),
        ("corpus add", swollen_document, "a.docx"),
    ],
)
def test_a_swollen_or_deeply_nested_file_is_refused_by_name(small, command, make, name):
    make(small.folder / name)
    done = small.attempt(*command.split(), "bomb", name, preexec_fn=capped)
    assert done.returncode == 1 and name in done.stderr and "Traceback" not in done.stderr, done


def test_guessing_a_password_is_throttled_for_that_name_only(db, client):
    for name in ("one", "two"):
        User.objects.create_user(name, password=PASSWORD)

    def sign_in(name, password):
        return client.post("/sign-in/", {"username": name, "password": password})

    for _ in range(5):
        assert sign_in("one", "a guess").status_code == 200
    assert "Too many tries" in sign_in("one", PASSWORD).text
    assert sign_in("two", PASSWORD).status_code == 302
    with time_machine.travel(timezone.now() + timezone.timedelta(minutes=16)):
        assert sign_in("one", PASSWORD).status_code == 302
