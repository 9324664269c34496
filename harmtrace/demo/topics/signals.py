from datetime import datetime

from harmtrace.demo.topics import Steps


def steps(start: datetime) -> Steps:
    return []
