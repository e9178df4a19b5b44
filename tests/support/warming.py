"""Loads all that a studio needs as it is imported, and compiles the kernels if need be."""

import uvicorn.protocols.websockets.websockets_sansio_impl  # noqa: F401

from purrform.playback.precompile import compile_everything

compile_everything()
