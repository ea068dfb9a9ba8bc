"""Between the database and the plain types of `inference`."""
