"""The rows that the earthquakes' SQL queries give, worked out in Python."""

import json
from collections import Counter


def print_facts(name, rows):
    quakes = [row["properties"] for row in rows]

    def values(field):
        return [quake[field] for quake in quakes if quake[field] is not None]

    totals = {
        "source": name,
        "ids": len({row["id"] for row in rows}),
        "sig": sum(values("sig")),
        "mag": sum(values("mag")),
        "least_mag": min(values("mag")),
        "greatest_mag": max(values("mag")),
        "felt": sum(values("felt")),
        "first_time": min(values("time")),
        "last_time": max(values("time")),
    }
    for field in ("alert", "felt", "nst", "rms"):
        totals[f"no_{field}"] = len(quakes) - len(values(field))
    print(json.dumps(totals, default=float))

    groups = Counter((quake["net"], quake["time"] // 86_400_000) for quake in quakes)
    for (net, day), count in groups.items():
        print(json.dumps({"source": name, "net": net, "utc_day": day, "quakes": count}))
