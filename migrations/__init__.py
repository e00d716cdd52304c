"""Alembic migrations. A released one is never edited: add the next, and name it here."""

HEAD = "0003"
