"""What the server keeps in SQLite: one module for each table, or two that belong together."""
