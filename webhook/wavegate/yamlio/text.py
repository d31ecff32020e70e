"""From bytes to text, keeping what it takes to write the same bytes back."""

import codecs
from dataclasses import dataclass

from wavegate.yamlio.errors import YamlError

MAX_BYTES = 256 * 2**20

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


@dataclass(frozen=True, slots=True)
class Text:
    content: str
    """Without the byte order mark; line endings are as they were."""
    encoding: str = "utf-8"
    bom: bytes = b""

    def encode(self) -> bytes:
        return self.bom + self.content.encode(self.encoding)


def decode(data: bytes) -> Text:
    """Decode UTF-8, or the encoding that a byte order mark names."""
    if len(data) > MAX_BYTES:
        raise YamlError(f"larger than the limit of {MAX_BYTES // 2**20} MiB", 1)
    bom, encoding = next((mark for mark in _MARKS if data.startswith(mark[0])), (b"", "utf-8"))
    body = data[len(bom) :]
    try:
        return Text(body.decode(encoding), encoding, bom)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding).count("\n") + 1
        problem = f"not {encoding.upper()} text (byte 0x{body[error.start]:02x}); save the file as UTF-8"
        raise YamlError(problem, line) from None
