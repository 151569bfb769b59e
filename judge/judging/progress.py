"""How judging tells whoever is waiting how far it has got."""


class Progress:
    """This one tells nobody."""

    def begin(self, stage: str, steps: int | None) -> None:
        """`steps` is None where it is not known."""

    def advance(self) -> None:
        """One step is done. Called only between timed runs, so that drawing never disturbs one."""

    def note(self, text: str) -> None:
        """Something for the organiser's eyes that is no part of the results."""

    def remark(self, text: str) -> None:
        """A note that tells of nothing amiss."""
        self.note(text)
