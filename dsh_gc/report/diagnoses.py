"""What the system and the libraries say, in English whatever the language. These are the usual."""

import re

from dsh_gc.report.language import later, tr

_PHRASES = (
    # The C library's
    later("Device or resource busy"),
    later("Directory not empty"),
    later("Disk quota exceeded"),
    later("File exists"),
    later("File name too long"),
    later("File too large"),
    later("Input/output error"),
    later("Invalid argument"),
    later("Invalid cross-device link"),
    later("Is a directory"),
    later("No space left on device"),
    later("No such file or directory"),
    later("Not a directory"),
    later("Operation not permitted"),
    later("Permission denied"),
    later("Read-only file system"),
    later("Too many levels of symbolic links"),
    later("Too many open files"),
    later("Broken pipe"),
    # The decoders'
    later("Data corruption detected"),
    later("Restored data doesn't match checksum"),
    later("Unsupported frame parameter"),
    later("Bad CRC-32 for file"),
    later("File is not a zip file"),
    later("Compressed file ended before the end-of-stream marker was reached"),
    later("database disk image is malformed"),
    later("file is not a database"),
    # tomllib's
    later("Cannot overwrite a value"),
    later("Expected '=' after a key in a key/value pair"),
    later("Expected newline or end of document after a statement"),
    later("Expected ']' at the end of a table declaration"),
    later("Expected ']]' at the end of an array declaration"),
    later('Expected "\'"'),
    later("Duplicate inline table key"),
    later("Invalid date or datetime"),
    later("Unclosed inline table"),
    later("Found invalid character"),
    later("Illegal character"),
    later("Invalid hex value"),
    later("Invalid initial character for a key part"),
    later("Invalid statement"),
    later("Invalid value"),
    later("Unclosed array"),
    later("Unterminated string"),
    later("Unescaped '\\' in a string"),
    later("at end of document"),
)
_ANY_PHRASE = "|".join(map(re.escape, sorted(_PHRASES, key=len, reverse=True)))


def diagnosis(text: str) -> str:
    """Any other is quoted as it is, since it may be all there is to search the web for."""
    text = re.sub(_ANY_PHRASE, lambda found: tr(found[0]), text)
    return re.sub(
        r"at line (\d+), column (\d+)",
        lambda found: tr("at line {line}, column {column}", line=found[1], column=found[2]),
        text,
    )
