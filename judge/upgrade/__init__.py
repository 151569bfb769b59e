"""All that knows of an earlier format. Each module turns one kind of stored data into today's."""
