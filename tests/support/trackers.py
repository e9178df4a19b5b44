"""Stand-ins for tracking systems, on loopback. They share no code with the clients."""

import socket
import struct
import threading
import time
from contextlib import suppress

import curves
import numpy as np
from pythonosc.osc_message_builder import build_msg
from scipy.spatial.transform import Rotation

COOKIE = b"vrpn: ver. 07.35  0\0\0\0\0\0"
EPOCH = 1_790_000_000.0
STILL = (0.0, 0.0, 0.0, 1.0)
SENDERS = {"VRPN Control": 0, "Hat": 3, "Wand": 7, "Clicker": 8}
TYPES = {
    "vrpn_Tracker Velocity": 2,
    "vrpn_Button States": 5,
    "vrpn_Tracker Pos_Quat": 11,
    "vrpn_Button Change": 12,
}


def walk_with_a_jump(seconds=5.0):
    """Rows of t, x, y, z, qx, qy, qz, qw: a walk round a bend, with a W in the middle."""
    curve = curves.steady(
        1.0, seconds, 0.3, lambda t: curves.CARRIED + curves.letter_w(t, seconds / 2, 1.2)
    )
    turns = Rotation.from_rotvec(np.outer(curve.times, [0.05, 0.3, -0.1])).as_quat()
    return np.c_[curve.times, curve.positions, turns]


def wag(seconds=2.0):
    times = curves.clock(seconds)
    swing = np.sin(2 * np.pi * times)
    turns = Rotation.from_rotvec(np.outer(swing, [0, -0.5, 0])).as_quat()
    return np.c_[times, 0.25 * swing, curves.CARRIED + 0 * times, 0 * times, turns]


def as_vicon(rows):
    """The same movement, as a right-handed system with Z up would give it."""
    return rows[:, [0, 1, 3, 2, 4, 6, 5, 7]] * [1, 1, -1, 1, 1, -1, 1, 1]


def as_unity(rows):
    return rows * [1, 1, 1, -1, -1, -1, 1, 1]


def message(sender, kind, body, stamp=0.0):
    seconds, micros = divmod(round(stamp * 1e6), 10**6)
    header = struct.pack(">IIIiiI", 24 + len(body), seconds, micros, sender, kind, 0)
    return header + body + bytes(-len(body) % 8)


def introductions(senders=SENDERS, types=TYPES):
    return b"".join(
        message(number, kind, struct.pack(">I", len(text := name.encode() + b"\0")) + text)
        for kind, names in ((-1, senders), (-2, types))
        for name, number in names.items()
    )


def pose(row, sender="Wand", sensor=0, epoch=EPOCH):
    body = struct.pack(">ii7d", sensor, 0, *row[1:])
    return message(SENDERS[sender], TYPES["vrpn_Tracker Pos_Quat"], body, epoch + row[0])


def press(button, state, sender="Wand"):
    return message(SENDERS[sender], TYPES["vrpn_Button Change"], struct.pack(">ii", button, state))


def osc(address, *values):
    plain = [each.item() if isinstance(each, np.generic) else each for each in values]
    return build_msg(address, plain).dgram


def bundle(*parts, stamp=None):
    tag = 1 if stamp is None else round((EPOCH + 2_208_988_800 + stamp) * 2**32)
    sized = (struct.pack(">i", len(part)) + part for part in parts)
    return b"#bundle\0" + struct.pack(">Q", tag) + b"".join(sized)


def vmc(row, name="Wand", device="Tra"):
    """One frame, among the other things that a VMC sender says."""
    return bundle(
        osc("/VMC/Ext/OK", 1),
        osc("/VMC/Ext/Hmd/Pos", "HMD", 0.0, 1.7, 0.0, *STILL),
        osc(f"/VMC/Ext/{device}/Pos", name, *(row[1:4] * 0.8), *row[4:]),
        osc(f"/VMC/Ext/{device}/Pos/Local", name, *row[1:]),
        osc("/VMC/Ext/Blend/Val", "笑い", 0.5),
        osc("/VMC/Ext/T", float(row[0] + 100)),
    )


def free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def send_osc(port, datagrams):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for datagram in datagrams:
            sender.sendto(datagram, ("127.0.0.1", port))
            time.sleep(0.0005)  # or a small receive buffer could overflow


class VrpnServer:
    """Gives each connection the next script of byte strings. It hangs up on all but the last."""

    def __init__(self, *scripts, cookie=COOKIE):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.05)
        self.port = self._listener.getsockname()[1]
        self.url = f"vrpn://Wand@127.0.0.1:{self.port}"
        self.greetings = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, args=(list(scripts), cookie))
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()
        self._listener.close()

    def _serve(self, scripts, cookie):
        while scripts and not self._closing.is_set():
            with suppress(OSError), self._listener.accept()[0] as link:
                script = scripts.pop(0)
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link.sendall(cookie)
                self.greetings.append(link.recv(24, socket.MSG_WAITALL))
                link.sendall(introductions())
                for data in script:
                    if self._closing.is_set():
                        return
                    link.sendall(data)
                if not scripts:
                    self._closing.wait()
