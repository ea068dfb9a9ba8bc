"""Channels' two layers, each without a cost that grows with the number of sockets."""

import asyncio
from typing import Any

from channels.layers import InMemoryChannelLayer
from channels_redis.pubsub import RedisPubSubChannelLayer
from redis.asyncio import Redis


class LocalLayer(InMemoryChannelLayer):
    """Channels' own looks through every socket, and copies the message, for each notice."""

    def _clean_expired(self) -> None:
        """Nothing expires: a socket leaves its group when it closes."""

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        for channel in self.groups.get(group, ()):
            waiting = self.channels.setdefault(channel, asyncio.Queue())
            if waiting.qsize() < self.capacity:  # Beyond that, a heartbeat brings it up to date.
                waiting.put_nowait((0, message))

    async def group_discard(self, group: str, channel: str) -> None:
        await super().group_discard(group, channel)
        self.channels.pop(channel, None)


class RedisLayer(RedisPubSubChannelLayer):
    """Channels' own sends one notice for each round trip, and so falls behind on a busy loop."""

    def __init__(self, url: str) -> None:
        super().__init__(hosts=[{"address": url, "socket_timeout": 30, "max_connections": 1000}])
        self.sender = Redis.from_url(url, socket_timeout=5, socket_connect_timeout=2)
        self.sending = asyncio.Lock()
        self.waiting: list[tuple[str, bytes]] = []

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        self.waiting.append((self._get_group_channel_name(group), self.serialize(message)))
        if len(self.waiting) > 1:
            return  # It goes with the first that waits.
        async with self.sending:
            together, self.waiting = self.waiting, []
            pipeline = self.sender.pipeline(transaction=False)
            for channel, data in together:
                pipeline.publish(channel, data)
            await pipeline.execute()
