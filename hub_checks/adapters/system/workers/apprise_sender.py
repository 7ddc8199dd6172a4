"""Sends one notification to one Apprise URL, as text that mentions nobody and is not formatted."""

import json
import logging
import re
import signal
import sys

import apprise
import truststore

# Apprise escapes text for services that take HTML or Markdown, but leaves mentions and titles as they are.
# A zero-width space disarms `@everyone`, `<!channel>`, `<b>` and `[label](address)` everywhere.
TRIGGER = re.compile(r"(?<![A-Za-z0-9])@(?=\S)|@(?=everyone|here|channel|room|all\b)|<(?=[^\s\d=])|\](?=\()")
# Apprise takes these for plain text, yet they render Markdown.
RENDER_MARKDOWN = ("Discord", "Guilded", "Mattermost")
ADDRESS_OR_MARKUP = re.compile(r"https?://[^\s<>\[\]]+|([\\*_~`|\[\]]|^[#>-])", re.MULTILINE)


class HttpStatus(logging.Handler):
    """Apprise's log may quote the URL, so only the status code is taken from it."""

    code = ""

    def emit(self, record: logging.LogRecord) -> None:
        if match := re.search(r"error=([45]\d\d)\b", record.getMessage()):
            self.code = match[1]


def send(url: str, title: str, text: str) -> dict[str, str]:
    status = HttpStatus()
    logging.getLogger("apprise").addHandler(status)
    service = apprise.Apprise.instantiate(url)
    if service is None:
        return {"problem": "bad-url"}
    title, text = (TRIGGER.sub("\\g<0>\u200b", part) for part in (title, text))
    plain = apprise.NotifyFormat.TEXT
    if str(service.service_name) in RENDER_MARKDOWN and service.resolve_format(plain) == plain:
        title, text = (ADDRESS_OR_MARKUP.sub(_escaped, part) for part in (title, text))
    if apprise.Apprise(service).notify(text or title, title, body_format=plain):
        return {}
    return {"problem": "refused", "detail": status.code} if status.code else {"problem": "undelivered"}


def _escaped(match: re.Match[str]) -> str:
    return f"\\{match[1]}" if match[1] else match[0]


if __name__ == "__main__":
    signal.alarm(int(sys.argv[1]))
    # Mail and some other services use Python's own roots, and python.org's Python has none.
    truststore.inject_into_ssl()
    print("\n" + json.dumps(send(**json.load(sys.stdin))), end="")
