"""A renderer process. For each job on stdin, it writes a kind of result and its content."""

import json
import signal
import struct
import sys
from contextlib import suppress

from realitybench.models.svg.document import BadSvg, NotDrawn

MAX_MEMORY_BYTES = 4 * 2**30
HEADER = struct.Struct("<cQ")  # the kind of result, and its length
PNG, BAD, NOT_DRAWN = b"p", b"b", b"n"


def main() -> None:
    from realitybench.models.svg.painting import paint

    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    for line in sys.stdin.buffer:
        document, width, height, seconds = json.loads(line)
        if sys.platform != "win32":  # this counts CPU time, so a busy machine does not use it up
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            kind, content = PNG, paint(document, width, height)
        except (BadSvg, NotDrawn) as error:
            kind, content = BAD if isinstance(error, BadSvg) else NOT_DRAWN, _encoded(error)
        except (MemoryError, RecursionError):
            kind, content = BAD, b"the SVG is past the limit on memory or nesting"
        except BaseException as error:  # a panic in resvg is no Exception
            kind, content = NOT_DRAWN, b"our SVG renderer failed: " + _encoded(error)
        sys.stdout.buffer.write(HEADER.pack(kind, len(content)) + content)
        sys.stdout.buffer.flush()


def _encoded(error: BaseException) -> bytes:
    return str(error)[:200].encode(errors="replace")
