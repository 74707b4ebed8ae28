"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import json
import os
import select
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
PATIENCE = 120  # Seconds. It only ends a run that hangs.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-ipc-flooding-protection",  # It would drop navigations that follow each other quickly.
    "--no-first-run",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `events` collects all that it has reported."""

    def __init__(self, folder: Path) -> None:
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium will not start as root with it.
        command = [str(CHROMIUM), *FLAGS, *sandbox, f"--user-data-dir={folder}/profile", "about:blank"]
        # Chromium expects the pipes as descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events: list[Json] = []
        self.unread = b""
        self.session: Json = {}
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder), eventsEnabled=True)
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", targetId=tab["targetId"], flatten=True)
        for domain in ["Page", "Runtime", "Network"]:
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1440, 1000)

    def close(self) -> None:
        self.process.communicate(b'{"id": 1, "method": "Browser.close"}\0', timeout=PATIENCE)

    def receive(self) -> Json:
        assert self.process.stdout
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
            if not ready or not (chunk := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise RuntimeError("Chromium stopped answering")
            self.unread += chunk
        text, _, self.unread = self.unread.partition(b"\0")
        message: Json = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: object) -> Json:
        assert self.process.stdin
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return dict(reply["result"])

    def reported(self, method: str) -> list[Json]:
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def prefer(self, scheme: str) -> None:
        """Sets the system's colours to light or dark."""
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, url: str) -> None:
        """Loads the page afresh, even if only the URL's fragment differs."""
        for address in ["about:blank", url]:
            loads = len(self.reported("Page.loadEventFired"))
            self.call("Page.navigate", url=address)
            while len(self.reported("Page.loadEventFired")) == loads:
                self.receive()

    def evaluate(self, expression: str) -> Any:  # noqa: ANN401 - JSON
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def wait_until(self, condition: str) -> None:
        self.evaluate(f"(async () => {{ while (!({condition})) await new Promise((go) => setTimeout(go, 20)); }})()")

    def box_of(self, selector: str) -> Json:
        return dict(self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()"))

    def point_at(self, selector: str, click: bool = False) -> None:
        box = self.box_of(selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for action in ["mousePressed", "mouseReleased"] if click else []:
            self.call("Input.dispatchMouseEvent", type=action, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys: str) -> None:
        for key in keys:
            for action in ["keyDown", "keyUp"]:
                self.call("Input.dispatchKeyEvent", type=action, key=key, windowsVirtualKeyCode=KEY_CODES[key])

    def type(self, text: str) -> None:
        """Stamps the letters a moment apart, however long the page takes over each."""
        start = time.time()
        for index, letter in enumerate(text):
            self.call("Input.dispatchKeyEvent", type="keyDown", key=letter, text=letter, timestamp=start + index / 1000)
