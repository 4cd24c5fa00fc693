"""Starts `warpschool serve`, and calls it as its page does. The benchmarks use this too."""

import http.client
import json
import shutil
import signal
import subprocess
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

ROOT = Path(__file__).resolve().parents[3]
WARPSCHOOL = ROOT / "build/bin/warpschool"
PATIENCE_SECONDS = 120


def solution_of(lesson: int) -> str:
    [path] = ROOT.glob(f"solutions/{lesson:02}-*/solution.cu")
    return path.read_text(encoding="utf-8")


def freshly_edited(text: str) -> str:
    """With a function, for both host and device, that no cache has seen."""
    stamp = time.time_ns()
    return f"{text}\n__host__ __device__ long edit_{stamp}() {{ return {stamp}; }}\n"


def copy_course(folder: Path, lessons: list[int]) -> Path:
    """With the starters, whatever the checkout's own exercises hold."""
    for lesson in lessons:
        [source] = ROOT.glob(f"solutions/{lesson:02}-*")
        for part in ("lessons", "solutions"):
            shutil.copytree(ROOT / part / source.name, folder / part / source.name)
        (folder / "lessons" / source.name / "exercise.cu").unlink()
        subprocess.run([str(WARPSCHOOL), "reset", str(lesson), "--course", str(folder)],
                       check=True, capture_output=True)
    shutil.copy(ROOT / "lessons/parts.txt", folder / "lessons")
    return folder


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Client:
    def __init__(self, port: int, cookie: str = "") -> None:
        self.port = port
        self.cookie = cookie
        self.revisions: dict[int, str] = {}

    def request(self, method: str, path: str, body: str | None = None,
                headers: dict[str, str] | None = None) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        usual = {"Cookie": self.cookie, "Content-Type": "application/json"}
        try:
            connection.request(method, path, None if body is None else body.encode(),
                               usual | (headers or {}))
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read().decode())
        finally:
            connection.close()
        self.cookie = reply.headers.get("Set-Cookie", self.cookie).split(";")[0]
        return reply

    def call(self, path: str, body: Any = None) -> Reply:
        if body is None:
            return self.request("GET", f"/api/{path}")
        return self.request("POST", f"/api/{path}", json.dumps(body))

    def api(self, path: str, body: Any = None) -> Any:
        reply = self.call(path, body)
        if reply.status != 200:
            raise RuntimeError(f"{path}: {reply.status} {reply.text}")
        return reply.json

    def join(self, code: str, name: str, key: str = "") -> Reply:
        return self.request("POST", "/join", urlencode({"code": code, "name": name, "key": key}),
                            {"Content-Type": "application/x-www-form-urlencoded"})

    def open(self, lesson: int) -> str:
        answer = self.api(f"lessons/{lesson}/open", {})["answer"]
        self.revisions[lesson] = answer["revision"]
        return str(answer["text"])

    def save(self, lesson: int, text: str) -> None:
        body = {"text": text, "base": self.revisions[lesson]}
        self.revisions[lesson] = self.api(f"lessons/{lesson}/answer", body)["revision"]

    def wait_for(self, lesson: int, kind: str = "check") -> Any:
        """The task, once it has ended."""
        stamp = ""
        while True:
            state = self.api(f"lessons/{lesson}/state?seen={stamp}")
            if state["tasks"][kind]["state"] in ("done", "failed"):
                return state["tasks"][kind]
            stamp = state["stamp"]

    def verdict(self, lesson: int) -> Any:
        task = self.wait_for(lesson)
        if task["state"] == "failed":
            raise RuntimeError(task["error"])
        return self.api(f"tasks/{task['id']}")

    def check(self, lesson: int, text: str) -> Any:
        self.open(lesson)
        self.save(lesson, text)
        return self.verdict(lesson)

    def inspect(self, lesson: int, kind: str, options: Any = None) -> Any:
        self.api(f"lessons/{lesson}/tasks/{kind}", options or {})
        return self.wait_for(lesson, kind)


class Server(AbstractContextManager["Server"]):
    def __init__(self, course: Path, *options: str, device: str = "sim") -> None:
        self.course = course
        self.options = (f"--device={device}", *options)
        self.port = 0
        self.start()
        self.host = Client(self.port)
        self.host.request("GET", f"/?token={self.token}")

    def start(self) -> None:
        """After a kill it takes the same port again."""
        command = [str(WARPSCHOOL), "serve", "--course", str(self.course)]
        self.process = subprocess.Popen([*command, f"--port={self.port}", *self.options],
                                        cwd=self.course, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout is not None
        with self.process.stdout as output:
            self.link = output.readline().strip()
        self.port = urlsplit(self.link).port or self.port
        self.token = self.link.partition("?token=")[2]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def learner(self, name: str) -> Client:
        client = Client(self.port)
        reply = client.join(self.host.api("class")["code"], name)
        if reply.status != 303:
            raise RuntimeError(f"{name} could not join: {reply.status}")
        return client

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            if self.process.wait(PATIENCE_SECONDS) != -signal.SIGTERM:
                raise RuntimeError(f"the server ended with {self.process.returncode}")
        finally:
            self.kill()
