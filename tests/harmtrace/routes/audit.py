from tests.harmtrace.routes import EVERYONE, route

TABLE = [route("log", get=EVERYONE), route("api:log", get=EVERYONE)]
