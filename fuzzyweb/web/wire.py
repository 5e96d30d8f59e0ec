"""The one place where values become what a browser can read, as JSON or Socket.IO packets."""

from typing import Any

import msgspec
import numpy as np
from socketio import packet

UNREADABLE = "unreadable"
"""The event that stands in for a request that could not be read."""

_LIBRARY_EVENTS = ("connect", "disconnect", "*")


def to_json(data: Any, attachments: list[bytes] | None = None) -> str:
    """What is not finite becomes null. Arrays are attached: Uint8 as they are, else as Float32."""

    def plain(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        assert attachments is not None
        with np.errstate(over="ignore"):
            attachments.append(
                (value if value.dtype == np.uint8 else value.astype("<f4")).tobytes()
            )
        return {"_placeholder": True, "num": len(attachments) - 1}

    return msgspec.json.encode(data, enc_hook=plain).decode()


class Packet(packet.Packet):
    """The library's own would pass on a NaN, which disconnects a browser, and is far slower."""

    def __init__(self, *arguments: Any, encoded_packet: Any = None, **options: Any) -> None:
        super().__init__(*arguments, **options, binary=False)
        if encoded_packet is None:
            return
        try:
            self.attachment_count = self.decode(encoded_packet)
        except (ValueError, TypeError, RecursionError):
            self.data = None
        if self.packet_type in (packet.EVENT, packet.BINARY_EVENT) and not _is_request(self.data):
            self.data = [UNREADABLE]

    def encode(self) -> str | list[str | bytes]:
        attachments: list[bytes] = []
        text: str = packet.Packet(self.packet_type, None, self.namespace, self.id).encode()
        if self.data is not None:
            text += to_json(self.data, attachments)
        if not attachments:
            return text
        return [f"{packet.BINARY_EVENT}{len(attachments)}-{text[1:]}", *attachments]


def _is_request(data: Any) -> bool:
    event = data[0] if isinstance(data, list) and data else None
    return isinstance(event, str) and event not in _LIBRARY_EVENTS
