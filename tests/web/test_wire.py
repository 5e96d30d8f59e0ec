import numpy as np
from socketio import packet

from fuzzyweb.web.wire import Packet


def test_the_librarys_own_decoder_reads_our_packets_and_finds_no_nan():
    numbers = [np.nan, np.float64("inf"), np.float32(0.5), np.int64(3), np.True_]
    frame = {"numbers": numbers, "cells": np.arange(3, dtype=np.uint8), "points": np.eye(2)[::-1]}
    text, *attachments = Packet(packet.EVENT, ["frame", frame], id=7).encode()
    received = packet.Packet(encoded_packet=text)
    for attachment in attachments:
        received.add_attachment(attachment)
    points = np.array([0, 1, 1, 0], "<f4").tobytes()
    expected = {"numbers": [None, None, 0.5, 3, True], "cells": b"\0\1\2", "points": points}
    assert (received.id, received.data) == (7, ["frame", expected])
