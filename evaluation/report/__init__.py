"""From ratings to a report that a paper can use. Plain Python, with no database."""
