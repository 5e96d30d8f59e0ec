"""Made-up tables whose truth is known."""

import numpy as np
import pandas as pd


def mixes(count, seed=0):
    """The parts fill one volume, and the errors grow with the strength."""
    random = np.random.default_rng(seed)
    cement, slag = random.uniform(100, 500, count), random.uniform(0, 300, count)
    rows = pd.DataFrame({"cement": cement, "slag": slag})
    rows["sand"] = 1500 - cement - slag + random.normal(0, 15, count)
    rows = rows.round(1).assign(age=random.integers(1, 91, count))
    strength = 0.1 * cement + 0.06 * slag + 0.15 * rows.age
    return rows.assign(strength=strength + random.normal(size=count) * strength**2 / 600)


def loans(count, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"months": random.integers(6, 61, count)})
    rows["savings"] = random.choice(["none", "some", "much"], count)
    rows["owner"] = random.random(count) < 0.5
    rows["age"] = random.integers(20, 70, count)
    odds = (rows.months - 36) / 7 + 2 * (rows.savings == "none") - 2 * rows.owner
    return rows.assign(risk=np.where(random.logistic(size=count) < odds, "bad", "good"))
