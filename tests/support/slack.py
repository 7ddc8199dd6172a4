"""A stand-in for Slack's Web API on loopback, for the real slack-sdk. It follows docs.slack.dev."""

import base64
import calendar
import contextlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from .shell import write

ME, SAM, TEAM, DM, ELSEWHERE = "U0ROBIN", "U0SAM", "C0TEAM", "D0SAM", "C0OTHER"
# Faults: it is done and the reply is lost; it is not done and the reply is lost.
LOST, DROPPED = "lost", "dropped"
SCOPES = "channels:history,groups:history,im:history,mpim:history,chat:write,reactions:write,search:read"


def refusal(code):
    return 200, {}, {"ok": False, "error": code}


def rate_limit(seconds):
    return 429, {"Retry-After": seconds}, {"ok": False, "error": "ratelimited"}


class Workspace:
    """`faults` lists, for a method, what its next calls get. None is the usual; a function gives one."""

    def __init__(self):
        self.token = "-".join(["xoxp", "1" * 12, "2" * 12, "3" * 13, "ab12" * 8])
        self.channels = {TEAM: [], DM: [], ELSEWHERE: []}
        self.calls, self.faults, self.reactions, self.tokens = [], {}, [], []
        # Search gives one of several matches that stand close together.
        self.collapses = False
        # With an organization's token, the workspace of each channel.
        self.workspaces = {}
        self.page_size, self.scopes, self.user, self.ignores_query, self.last = 999, SCOPES, ME, False, 0

    def say(self, text, channel=TEAM, thread=None, user=SAM, age=0, **fields):
        self.last = max(self.last + 1, time.time_ns() // 1000)
        seconds, micro = divmod(self.last - age * 10**6, 10**6)
        message = {"type": "message", "ts": f"{seconds}.{micro:06}", "user": user, "text": text, **fields}
        if thread:
            parent = self.find(channel, thread)
            parent.update(
                thread_ts=thread, latest_reply=message["ts"], reply_count=parent.get("reply_count", 0) + 1
            )
            message["thread_ts"] = thread
        self.channels[channel].append(message)
        self.channels[channel].sort(key=lambda each: each["ts"])
        return message["ts"]

    def find(self, channel, ts):
        return next((each for each in self.channels[channel] if each["ts"] == ts), None)

    def mine(self, channel=TEAM):
        return [
            (each.get("thread_ts"), each["text"]) for each in self.channels[channel] if each["user"] == ME
        ]

    def settings(self, directory):
        """For hub.yml. The token comes through keyring.command."""
        write(directory / "slack-token", self.token)
        return {
            "slack": {"user": ME, "watch": [TEAM, DM], "api_url": self.url, "github_logins": {SAM: "sam"}},
            "keyring": {"command": f"cat '{directory}/{{name}}'"},
        }

    def answer(self, method, token, arguments):
        self.calls.append((method, arguments))
        self.tokens.append(token)
        fault = self.faults[method].pop(0) if self.faults.get(method) else None
        if callable(fault):
            fault = fault()
        if fault and fault != LOST:
            return fault
        if token != f"Bearer {self.token}":
            return refusal("invalid_auth" if token else "not_authed")
        if arguments.get("channel", TEAM) not in self.channels:
            return refusal("channel_not_found")
        result = getattr(self, "_" + method.replace(".", "_").lower())(**arguments)
        if isinstance(result, str):
            return refusal(result)
        return fault or (200, {"x-oauth-scopes": self.scopes}, {"ok": True, **result})

    def _auth_test(self):
        identity = {"url": "https://acme.slack.com/", "user_id": self.user, "team_id": "T0ACME"}
        return {**identity, "is_enterprise_install": bool(self.workspaces)}

    def _auth_teams_list(self, **paging):
        page = self._page([{"id": team} for team in sorted(set(self.workspaces.values()))], **paging)
        return {"teams": page.pop("messages"), **page}

    def _conversations_history(self, channel, oldest="0", latest="9999999999", **paging):
        tops = [each for each in self.channels[channel] if each.get("thread_ts", each["ts"]) == each["ts"]]
        return self._page([each for each in reversed(tops) if oldest < each["ts"] < latest], **paging)

    def _conversations_replies(self, channel, ts, **paging):
        if not (first := self.find(channel, ts)):
            return "thread_not_found"
        replies = [each for each in self.channels[channel] if each.get("thread_ts") == ts != each["ts"]]
        page = self._page(replies, **paging)
        return {**page, "messages": [first, *page["messages"]]}

    def _page(self, messages, limit="100", cursor=""):
        start = int(base64.b64decode(cursor or "MA=="))
        end = start + min(int(limit), self.page_size)
        following = base64.b64encode(str(end).encode()).decode() if end < len(messages) else ""
        metadata = {"response_metadata": {"next_cursor": following}} if following else {}
        return {"messages": messages[start:end], "has_more": bool(following), **metadata}

    def _search_messages(self, query, sort, count, page, team_id=None):
        if self.workspaces and not team_id:
            return "missing_argument"
        assert sort == "timestamp"
        assert int(count) <= 100
        after = calendar.timegm(time.strptime(query.rpartition("after:")[2], "%Y-%m-%d")) + 86_400
        hits = [
            self._hit(channel, each)
            for channel, messages in self.channels.items()
            if self.workspaces.get(channel) == team_id
            for each in messages
            if float(each["ts"]) >= after and (self.ignores_query or self._matches(query, channel, each))
        ]
        hits.sort(key=lambda hit: hit["ts"], reverse=True)
        if self.collapses:
            hits = list(
                {(hit["channel"]["id"], hit["permalink"].partition("?")[2]): hit for hit in hits}.values()
            )
        size, page = min(int(count), self.page_size), int(page)
        paging = {"count": size, "total": len(hits), "page": page, "pages": -(-len(hits) // size)}
        return {"messages": {"matches": hits[(page - 1) * size : page * size], "paging": paging}}

    def _matches(self, query, channel, message):
        if query.startswith("to:"):
            return channel.startswith("D") and message["user"] != ME
        if query.startswith("with:"):
            thread = message.get("thread_ts")
            return thread and any(
                each.get("thread_ts") == thread and each["user"] == ME for each in self.channels[channel]
            )
        return query.split()[0] in message["text"] or ME in json.dumps(message.get("blocks"))

    def _hit(self, channel, message):
        """Only its permalink tells of its thread."""
        link = f"https://acme.slack.com/archives/{channel}/p{message['ts'].replace('.', '')}"
        link += f"?thread_ts={message['thread_ts']}" if "thread_ts" in message else ""
        text = message["text"].replace(f"<@{ME}>", f"<@{ME}|robin>")
        return {
            "ts": message["ts"],
            "user": message["user"],
            "text": text,
            "channel": {"id": channel},
            "permalink": link,
        }

    def _chat_postmessage(self, channel, text, thread_ts=None, **_):
        text = re.sub(r"(?<![<|])https?://[^\s<>]+", r"<\g<0>>", text).replace("🎉", ":tada:")
        text = re.sub(r"(?<!\S)example\.com\b", r"<http://\g<0>|\g<0>>", text)
        ts = self.say(text, channel, thread_ts, ME)
        return {"channel": channel, "ts": ts, "message": self.find(channel, ts)}

    def _reactions_add(self, channel, timestamp, name):
        if not self.find(channel, timestamp):
            return "message_not_found"
        if (channel, timestamp, name) in self.reactions:
            return "already_reacted"
        self.reactions.append((channel, timestamp, name))
        return {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        method, token = self.path.removeprefix("/api/"), self.headers.get("Authorization")
        answer = self.server.workspace.answer(method, token, dict(parse_qsl(body)))
        if answer in (LOST, DROPPED):
            return
        status, headers, data = answer
        content = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.workspace = Workspace()
        server.workspace.url = f"http://127.0.0.1:{server.server_port}/api/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.workspace
        server.shutdown()
