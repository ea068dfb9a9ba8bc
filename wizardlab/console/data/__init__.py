"""The pages for looking at dialogues and taking them out."""
