"""The studio's first run, which opens at once and speeds up when the engine has been compiled."""

import asyncio

from purrform.playback.compiler import Compiler
from purrform.playback.precompile import warm_up
from purrform.runtime import jit
from purrform.runtime.interpreter import interpreting
from purrform.studio.messages.state import Compiling, Starting
from purrform.studio.session import Session
from purrform.take.document import Take

_NEWS = 0.5  # seconds between reports of progress


async def start(session: Session, take: Take) -> None:
    """Open the first take, and have every kernel ready as soon as may be."""
    compiler, broadcast = Compiler(), session.broadcast
    is_compiled = jit.is_compiled()
    if is_compiled or not compiler.is_working():
        broadcast.publish(Starting(compiling=not is_compiled))
        await asyncio.to_thread(warm_up, take.rig)
        await session.start(take)
        return
    try:
        with interpreting(compiler.is_working):
            await session.start(take)
            while compiler.is_working():
                broadcast.publish(Compiling(share=compiler.progress()))
                await asyncio.sleep(_NEWS)
            await asyncio.to_thread(warm_up, take.rig)
    finally:
        compiler.stop()
    broadcast.publish(Compiling(share=None))
