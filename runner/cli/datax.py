#!/usr/bin/python3 -IS
"""Takes the place of Java DataX's bin/datax.py. The `datax` program beside it reads the options and does the work."""

import os
import sys

MAX_JOB_BYTES = 16 << 20


def download(url: str) -> str:
    """Returns a path at which `datax` finds the job. It stays in memory, since it may hold passwords."""
    import http.client
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            content = response.read(MAX_JOB_BYTES + 1)
            if response.length and len(content) <= MAX_JOB_BYTES:
                raise OSError("the answer was cut short")
    except (ValueError, http.client.HTTPException):
        # These quote the URL, which may hold a password.
        sys.exit("datax.py: cannot download the job: the URL or the server's answer is malformed")
    except OSError as error:
        sys.exit(f"datax.py: cannot download the job: {getattr(error, 'reason', error)}")
    except KeyboardInterrupt:
        sys.exit(143)
    descriptor = os.memfd_create("job", 0)
    os.write(descriptor, content)
    return f"/dev/fd/{descriptor}"


def main() -> None:
    arguments = [download(word) if word.lower().startswith(("http://", "https://")) else word for word in sys.argv[1:]]
    program = os.path.join(os.path.dirname(os.path.realpath(__file__)), "datax")
    try:
        os.execv(program, [program, "datax.py", *arguments])
    except OSError as error:
        sys.exit(f"datax.py: cannot start {program}: {error.strerror}; link to datax.py instead of copying it")


if __name__ == "__main__":
    main()
