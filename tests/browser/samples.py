"""Small tables, and rules written by hand, so that few tests depend on what the learner finds."""

import numpy as np
import pandas as pd

TRUTH_TABLE = [
    "IF x0 IS low AND x1 IS low THEN y IS 0",
    "IF x0 IS low AND x1 IS high THEN y IS 1",
    "IF x0 IS high AND x1 IS low THEN y IS 1",
    "IF x0 IS high AND x1 IS high THEN y IS 0",
]

FAN_RULES = [
    "IF temperature IS low THEN speed IS 300",
    "IF temperature IS medium THEN speed IS 700",
    "IF temperature IS high AND room IS kitchen THEN speed IS 1400",
    "IF temperature IS high AND room IS NOT kitchen THEN speed IS 1100",
]


def fans(n_rows=200):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "temperature": random.uniform(10, 40, n_rows).round(1),
            "humidity": random.uniform(20, 90, n_rows).round(),
            "room": random.choice(["hall", "kitchen", "office"], n_rows),
        }
    )
    warmth = frame.temperature - 10
    speed = 250 + warmth * np.where(frame.room == "kitchen", 40, 30) + random.normal(0, 15, n_rows)
    return frame.assign(speed=speed.round())


def csv(frame, **options):
    return frame.to_csv(index=False, **options)
