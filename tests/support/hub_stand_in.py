"""Enough of the Hub's HTTP interface for a real push and pull, on loopback."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_stand_in"
DATASET_ID = r"(?a)([\w-]+/)?[\w.-]+"
READ_ONLY_TOKEN = "hf_stand_in_read"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private = {}, {}

    def add(self, repository, private):
        self.files[repository], self.private[repository] = {}, private

    def revision(self, repository):
        return hashlib.sha1(repr(sorted(self.files[repository].items())).encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def answer(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (TOKEN, READ_ONLY_TOKEN) and path != "/api/validate-yaml":
            return self.reply({"error": "Invalid token"}, 401)
        if path == "/api/validate-yaml":
            types = re.findall(r"(?m)^ +type: (.*)", json.loads(body)["content"].split("\n---")[0])
            errors = [{"message": each} for each in types if not re.fullmatch(DATASET_ID, each)]
            return self.reply({"errors": errors}, 400 if errors else 200)
        if path == "/api/whoami-v2":
            return self.reply({"name": "me"})
        if token == READ_ONLY_TOKEN and (self.command == "POST" or path.endswith("/auth-check/write")):
            return self.reply({"error": "You have read access but not the required permissions"}, 403)
        path = re.sub("/auth-check(/write)?$", "", path)
        if path == "/api/repos/create":
            request = json.loads(body)
            repository = f"me/{request['name']}"
            status = 409 if repository in hub.files else 200
            hub.files.setdefault(repository, {})
            hub.private.setdefault(
                repository, bool(request.get("private")) or request.get("visibility") == "private"
            )
            return self.reply({"url": f"{hub.url}/{repository}"}, status)
        match = re.fullmatch(r"(?:/api/models)?/(me/[^/]+)(?:/(\w+)/[^/]+)?(?:/(.+))?", path)
        if not match or match[1] not in hub.files:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        repository, action, name = match.groups()
        files, revision = hub.files[repository], hub.revision(repository)
        if action == "preupload":
            modes = [
                {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                for file in json.loads(body)["files"]
            ]
            return self.reply({"files": modes})
        if action == "commit":
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            return self.reply(
                {
                    "commitUrl": f"{hub.url}/{repository}/commit/{revision}",
                    "commitOid": hub.revision(repository),
                }
            )
        if name and name not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=revision)
        if action == "resolve":
            return self.reply(files[name], ETag=hashlib.sha1(files[name]).hexdigest(), X_Repo_Commit=revision)
        if action == "tree":
            return self.reply(
                [
                    {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                    for name, data in files.items()
                ]
            )
        siblings = [{"rfilename": name} for name in files]
        return self.reply(
            {"id": repository, "sha": revision, "private": hub.private[repository], "siblings": siblings}
        )

    do_GET = do_HEAD = do_POST = answer
