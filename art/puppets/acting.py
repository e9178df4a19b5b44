"""How each character moves: the keys of one step, mirrored onto the other foot, and of panting."""

from dataclasses import dataclass, replace

from art.puppets.skeleton import Foot, Pose, Swing

# How far the planted foot goes back from one pose to the next.
STRIDES = {"walk": 35.0, "run": 46.0}
WALK, RUN = STRIDES.values()


@dataclass(frozen=True)
class Acting:
    seconds: dict[str, float]  # for each pose of a cycle
    keys: dict[int, Pose]  # 0, 1, 3 and 5 are the step on the near foot; 2 and 8 are tired

    def pose(self, number: int) -> Pose:
        if number in self.keys:
            return self.keys[number]
        key = self.keys[number - 6]
        return replace(key, feet=key.feet[::-1], swings=key.swings[::-1])


# fmt: off
STANCE = Foot(-41), Foot(-2)

# She swings her fists and kicks up her heels.
JAUNTY = Acting(
    {"walk": 0.17, "run": 0.09, "tired": 0.3, "sleep": 0.9},
    {
        0: Pose(4 - 80j, 3, -6, (Foot(WALK, 0, -27), Foot(-WALK, 0, 36)),
                (Swing(-58, -32), Swing(44, 104)), arch=3.5, trail=0.35, lag=-0.4),
        3: Pose(4 - 73j, 9, 0, (Foot(0), Foot(-33, 32, 96)),
                (Swing(2, 96), Swing(-52, 46)), arch=2, trail=0.55, lag=0.35),
        1: Pose(3 - 77j, 13, 1, (Foot(RUN, 0, -22), Foot(-66, 49, 128)),
                (Swing(-78, -12), Swing(44, 116)), arch=2, trail=0.9, lag=1),
        5: Pose(-2 - 94j, 19, -1, (Foot(-RUN - 29, 33, 112), Foot(37, 40, 2)),
                (Swing(52, 112), Swing(-92, -38)), arch=4, trail=1, lag=-0.8),
        2: Pose(-39 - 63j, 60, 17, STANCE, None, arch=-4, lag=0.5, face="spent"),
        8: Pose(-37 - 66j, 41, -9, STANCE, None, arch=2, lag=-0.5, face="gasp"),
    },
)

# He stalks with his nose in the air and his knees high, and pounces when he runs.
THEATRICAL = Acting(
    {"walk": 0.2, "run": 0.09, "tired": 0.34, "sleep": 1.0},
    {
        0: Pose(6 - 81j, 0, -10, (Foot(WALK, 0, -14), Foot(-WALK, 0, 40)),
                (Swing(-56, -40, -30, "open"), Swing(56, 118, -42, "open")),
                arch=6, trail=0.38, lag=-0.4),
        3: Pose(4 - 74j, 8, -3, (Foot(0), Foot(15, 23, 46)),
                (Swing(12, 124, -48, "open"), Swing(-34, 72, -30, "open")),
                arch=3, trail=0.55, lag=0.35),
        1: Pose(3 - 77j, 15, 1, (Foot(RUN, 0, -18), Foot(-65, 41, 122)),
                (Swing(-72, -30, -20, "open"), Swing(56, 112, -30, "open")),
                arch=3, trail=0.9, lag=1),
        5: Pose(-1 - 97j, 21, -1, (Foot(-RUN - 30, 36, 116), Foot(46, 41, 18)),
                (Swing(66, 100, -15, "open"), Swing(-88, -62, -20, "open")),
                arch=5, trail=1, lag=-0.8),
        2: Pose(-39 - 63j, 60, 17, STANCE, None, arch=-4, lag=0.5, face="spent"),
        8: Pose(-37 - 66j, 41, -13, STANCE, None, arch=2, lag=-0.5, face="gasp"),
    },
)
# fmt: on
