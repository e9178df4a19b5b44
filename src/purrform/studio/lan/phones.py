"""Paired phones as wands: their readings go to the relay, and silence counts as a dropout."""

import asyncio

from purrform.studio.lan.pairing import Device, Pairing
from purrform.studio.messages.lan import Echo, Exchange, PairedDevice
from purrform.studio.wands.relay import Relay, RelayedWand

SILENCE = 2.0  # seconds


class Phones:
    def __init__(self, relay: Relay, pairing: Pairing) -> None:
        self.pairing, self._relay = pairing, relay
        self._wands: dict[str, RelayedWand] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}  # of those that are live

    def exchange(self, device: Device, news: Exchange) -> Echo:
        if device.id not in self._wands:
            self._wands[device.id] = self._relay.connect(device.id, device.name, device.kind)
        wand, status = self._wands[device.id], self._relay.status
        for reading in news.readings:
            wand.read(reading)
        if news.command and status and any(news.command == each.id for each in status.commands):
            wand.command(news.command)
        self._stop_waiting(device.id)
        if news.leaving:
            wand.lost()
        else:
            loop = asyncio.get_running_loop()
            self._timers[device.id] = loop.call_later(SILENCE, self._lose, device.id)
        return Echo(name=device.name, status=status)

    def listing(self) -> list[PairedDevice]:
        devices = self.pairing.devices
        for expired in self._wands.keys() - {each.id for each in devices}:
            self.unpair(expired)
        return [PairedDevice(id=e.id, name=e.name, live=e.id in self._timers) for e in devices]

    def unpair(self, id: str) -> None:
        self.pairing.unpair(id)
        self._stop_waiting(id)
        if wand := self._wands.pop(id, None):
            wand.close()

    def _lose(self, id: str) -> None:
        self._stop_waiting(id)
        self._wands[id].lost()

    def _stop_waiting(self, id: str) -> None:
        if timer := self._timers.pop(id, None):
            timer.cancel()
