"""What a Wizard knows and says. Plain Python: nothing here imports Django."""
