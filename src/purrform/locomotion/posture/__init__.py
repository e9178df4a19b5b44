"""From steps to goals for the whole body: trunk, balance, head and tail."""
