"""Telling apart the conversations that are interleaved in a chat log."""
