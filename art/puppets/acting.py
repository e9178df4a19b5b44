"""How each character moves: the keys of one step, mirrored onto the other foot, and of panting."""

from dataclasses import dataclass, replace

from art.puppets.skeleton import Foot, Pose, Swing

# How far the planted foot goes back from one pose to the next.
STRIDES = {"walk": 32.0, "run": 44.0}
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
JAUNTY = Acting(
    {"walk": 0.17, "run": 0.09, "tired": 0.3, "sleep": 0.9},
    {
        0: Pose(-79j, 2, -5, (Foot(WALK, 0, -26), Foot(-WALK, 0, 42)),
                (Swing(-52, -22), Swing(42, 100)), arch=3, trail=0.25, lag=-0.6),
        3: Pose(1 - 73j, 8, 0, (Foot(0), Foot(-14, 13, 58)),
                (Swing(-8, 62), Swing(-22, 35)), arch=1.5, trail=0.55, lag=0.6),
        1: Pose(3 - 78j, 13, 1, (Foot(RUN, 0, -22), Foot(-50, 36, 112)),
                (Swing(-62, 8), Swing(42, 120)), arch=2, trail=0.95, lag=1),
        5: Pose(4 - 94j, 17, -2, (Foot(-RUN - 16, 26, 96), Foot(34, 36, 8)),
                (Swing(58, 128), Swing(-78, -8)), arch=3, trail=1, lag=-1),
        2: Pose(-26 - 69j, 66, 22, (Foot(-17), Foot(12)), None, arch=-5, lag=0.5, face="spent"),
        8: Pose(-22 - 73j, 42, -10, (Foot(-17), Foot(12)), None, arch=2, lag=-0.5, face="gasp"),
    },
)

THEATRICAL = Acting(
    {"walk": 0.2, "run": 0.09, "tired": 0.34, "sleep": 1.0},
    {
        0: Pose(1 - 79j, -3, -9, (Foot(WALK, 0, -16), Foot(-WALK, 0, 46)),
                (Swing(-48, -30, -35, "open"), Swing(52, 112, -35, "open")),
                arch=5, trail=0.25, lag=-0.6),
        3: Pose(1 - 73j, 7, -2, (Foot(0), Foot(-8, 12, 66)),
                (Swing(-6, 66, -35, "open"), Swing(-20, 30, -25, "open")),
                arch=3, trail=0.55, lag=0.6),
        1: Pose(4 - 77j, 17, 3, (Foot(RUN, 0, -18), Foot(-52, 30, 112)),
                (Swing(-62, -15, -20, "open"), Swing(58, 112, -25, "open")),
                arch=3, trail=0.95, lag=1),
        5: Pose(5 - 96j, 21, 0, (Foot(-RUN - 16, 29, 100), Foot(38, 30, 30)),
                (Swing(76, 108, -15, "open"), Swing(-78, -45, -20, "open")),
                arch=4, trail=1, lag=-1),
        2: Pose(-26 - 69j, 66, 22, (Foot(-17), Foot(12)), None, arch=-5, lag=0.5, face="spent"),
        8: Pose(-22 - 73j, 42, -14, (Foot(-17), Foot(12)), None, arch=2, lag=-0.5, face="gasp"),
    },
)
# fmt: on
