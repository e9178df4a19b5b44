"""This machine's addresses on the local network, read from its interfaces. Nothing is sent."""

import os
import re
from ipaddress import IPv4Address, IPv4Network

import ifaddr

from purrform.errors import PurrformError

VARIABLE = "PURRFORM_LAN_ADDRESS"
# In the order in which a phone is likely to share them.
_LOCAL = tuple(
    IPv4Network(each)
    for each in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10", "169.254.0.0/16")
)
_VIRTUAL = re.compile(r"^(br-|bridge|docker|u?tun|tap|veth|wg|zt)|vir|vbox|vmnet|vpn", re.I)


def chosen_address() -> str | None:
    """The one address to listen on, if the user has named one."""
    text = os.environ.get(VARIABLE, "").strip()
    try:
        return None if not text or IPv4Address(text).is_unspecified else text
    except ValueError:
        raise PurrformError(
            f"{VARIABLE} must be one of this machine's IPv4 addresses, not {text!r}."
        ) from None


def own_addresses() -> list[str]:
    """The likeliest first: real adapters before those of containers and tunnels."""
    found = sorted(
        (bool(_VIRTUAL.search(adapter.nice_name)), rank, each.ip)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        for rank, network in enumerate(_LOCAL)
        if isinstance(each.ip, str) and IPv4Address(each.ip) in network
    )
    return list(dict.fromkeys(address for *_, address in found))


def is_local(address: str) -> bool:
    parsed = IPv4Address(address)
    return parsed.is_loopback or any(parsed in network for network in _LOCAL)
