"""The live platform: studies, participants and their dialogues."""
