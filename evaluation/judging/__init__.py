"""Third-party rating of stored dialogues."""
