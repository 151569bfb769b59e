"""Outcomes and times in; scores, ranks and rulings out. All of it is pure."""
