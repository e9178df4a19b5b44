"""Everything that passes between the server and the page, defined once.

`tools/protocol.py` writes the page's types from every model in this package. Units are metres,
radians and seconds; a time is into the take unless its field says otherwise.
"""
