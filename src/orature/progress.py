"""How long jobs tell an interface where they are."""


class Progress:
    """Receives reports from a long job. This one ignores them; subclass it to show them."""

    wants_curves = False
    """Learning curves take a little time to measure."""

    def update(self, stage: str, fraction: float) -> None:
        """The named stage is `fraction` (0 to 1) complete."""

    def note(self, message: str) -> None:
        """Something happened that the user should read."""

    def measure(self, curve: str, value: float) -> None:
        """The next point on a learning curve."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy that is sent to a cluster's worker reports to nobody."""
        return Progress, ()


QUIET = Progress()
