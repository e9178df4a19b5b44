"""Motion-capture trackers on the network: VRPN, and OSC with VMC."""
