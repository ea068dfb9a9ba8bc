"""Running a server: checks, logs, metrics and backups."""
