"""An animal as the engine sees it: skeleton, skin and anatomy."""
