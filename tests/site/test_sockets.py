import asyncio
import json
import random
import secrets

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from wizardlab.simulator import lines
from wizardlab.simulator.browser import Browser, receive
from wizardlab.urls import sockets


async def arrive(link):
    browser = Browser(link)
    page = await browser.open(link)
    return browser, (await browser.open(page.url, lines.fill_in(page, random))).url


async def next_frame(socket, kind):
    while (frame := await receive(socket))["type"] != kind:
        await socket.send('{"type": "alive"}')
    return frame


def test_every_socket_is_listed():
    assert [route.name for route in sockets] == ["health-socket", "socket"]


def test_a_socket_opens_only_for_its_own_browser_on_our_own_page(site):
    _, link = site.study()

    async def walk():
        (own, page), (other, _) = await arrive(link), await arrive(link)
        assert await Browser(link).socket(page) is None
        assert await other.socket(page) is None
        assert await own.socket(f"{page}elsewhere/") is None
        async with await own.socket(page) as socket:
            assert (await receive(socket))["type"] == "state"
        for origin in ({"Origin": "https://elsewhere.example"}, {}):
            with pytest.raises(InvalidStatus):
                headers = own._cookie_header() | origin
                await connect(f"ws{page[4:]}socket", additional_headers=headers, proxy=None)

    asyncio.run(walk())


def test_malformed_frames_are_refused_and_huge_ones_close_the_socket(embedded):
    _, link = embedded.study()

    async def misbehave():
        browser, page = await arrive(link)
        async with await browser.socket(page) as socket:
            for frame in ("{", "[" * 5000, b"\xff", '{"type": "say", "key": "k"}'):
                await socket.send(frame)
                assert (await next_frame(socket, "refused"))["code"] == "malformed"
            await socket.send("x" * 100_000)
            with pytest.raises(ConnectionClosedError):
                await next_frame(socket, "ack")

    asyncio.run(misbehave())


def test_a_socket_that_has_idled_on_redis_still_hears_at_once(scaled):
    _, link = scaled.study()

    async def idle():
        browser, page = await arrive(link)
        async with await browser.socket(page) as socket:
            for _ in range(4):  # Well past the five seconds at which redis-py gives up.
                await next_frame(socket, "heartbeat")
            await socket.send(json.dumps({"type": "leave", "key": secrets.token_hex(4)}))
            # This client never asks to catch up, so only a notice can bring the state.
            assert (await next_frame(socket, "state"))["step"] == "done"

    asyncio.run(idle())


def test_cookies_and_links_follow_the_public_url(empty):
    web = empty.serve("--public-url", "https://lab.example/chat/")
    try:
        link = empty.run("staff", "link")
        assert link.startswith("https://lab.example/chat/sign-in/") and "/sign-in/" in empty.logs()
        local = link.replace("https://lab.example", f"http://127.0.0.1:{web.port}")
        with httpx.Client(trust_env=False) as client:
            assert client.get(local, headers={"Host": "elsewhere.example"}).status_code == 400
            answer = client.get(local, headers={"Host": "lab.example"})
            assert answer.headers["location"] == "/chat/"
            for cookie in answer.headers.get_list("set-cookie"):
                assert all(part in cookie for part in ("Secure", "HttpOnly", "Path=/chat/"))
            assert client.get(local, headers={"Host": "lab.example"}).status_code == 403
    finally:
        web.stop()
