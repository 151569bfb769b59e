"""Views of results. None of them decides anything."""
