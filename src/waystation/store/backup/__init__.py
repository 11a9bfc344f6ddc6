"""Moves a whole store: into a backup file, back out of one, or from SQLite into PostgreSQL.

A backup is an ordinary SQLite database with the store's schema, whichever database it came from. Two
more facts make it complete: the master key, and the time at which it was taken.

- `save` writes that file from one snapshot of a running store.
- `restore` checks and migrates a private copy of it, records the restore there, and then puts it in place.
- `revocations` keeps keys, tokens and trust that were withdrawn since the backup from coming back.
- `copy` moves rows between the two databases, table by table, for those two and for `store copy`.
"""
