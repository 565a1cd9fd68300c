"""How a running task and the server talk: two small files, which work across processes and machines."""

import json
import shutil
import struct
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenlens.methods.method import Step
from eigenlens.numerics.parallel import use_threads

FRAME_SECONDS = 0.05


class Cancelled(Exception):
    """Nobody wants the task any more."""


def frame(header: dict[str, object], points: bytes = b"") -> bytes:
    """A 4-byte length, a JSON header padded to a multiple of 4, then float32 (x, y) pairs."""
    text = json.dumps(header | {"stamp": f"{header['text']} {header.get('share')}"}).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<I", len(text)) + text + points


def header_of(content: bytes) -> dict[str, object]:
    return json.loads(content[4 : 4 + struct.unpack_from("<I", content)[0]])


@dataclass
class Channel:
    folder: Path
    _next_look: float = 0.0
    _next_frame: float = 0.0

    def open(self, threads: int) -> None:
        self.folder.mkdir(parents=True)
        (self.folder / "threads").write_bytes(str(threads).encode())

    def allow(self, threads: int) -> None:
        self._replace("threads", str(threads).encode())

    def close(self) -> None:
        """Cancels the task, if it still runs."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def latest(self) -> bytes:
        try:
            return (self.folder / "frame").read_bytes()
        except OSError:
            return frame({"text": "Starting"})

    def on_step(self, step: Step) -> None:
        """In the worker: take the current share of the cores, and now and then publish the progress."""
        now = time.monotonic()
        if now < self._next_look:
            return
        self._next_look = now + 0.01
        try:
            while not (threads := int((self.folder / "threads").read_bytes())):
                time.sleep(0.002)  # paused, so that a quicker task can have the core
            use_threads(threads)
        except FileNotFoundError:
            raise Cancelled from None
        except PermissionError:  # on Windows, while the file is being replaced
            return
        if now >= self._next_frame:
            began = time.monotonic()
            points = np.ascontiguousarray(step.picture(), "<f4").tobytes() if step.picture else b""
            self._replace("frame", frame({"text": step.text, "share": step.share}, points))
            pause = max(FRAME_SECONDS, 20 * (time.monotonic() - began))
            self._next_frame = now + (pause if points else 0)

    def _replace(self, name: str, content: bytes) -> None:
        with suppress(OSError):  # a closed channel or a full disk only costs this message
            (self.folder / f"{name}.new").write_bytes(content)
            (self.folder / f"{name}.new").replace(self.folder / name)
