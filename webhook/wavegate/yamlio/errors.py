class YamlError(ValueError):
    """Input that cannot be read. `line` counts from 1; the message does not repeat it."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line
