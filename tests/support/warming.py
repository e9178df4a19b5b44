"""Loads all that a studio needs as it is imported, and compiles the kernels if need be."""

import uvicorn.protocols.websockets.websockets_sansio_impl  # noqa: F401

import purrform.cli
import purrform.studio.server
from purrform.studio.planned_take import warm_up

warm_up(purrform.load_rig())
