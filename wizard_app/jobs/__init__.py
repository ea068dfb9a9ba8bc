"""Long work in the background, and the workers that do it."""
