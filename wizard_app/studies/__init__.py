"""A study's settings and life cycle, corpora, and registered Wizards."""
