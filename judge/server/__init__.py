"""`judge serve`: accounts, the queue, the pages and the API."""
