"""Participants and their way through a study."""
